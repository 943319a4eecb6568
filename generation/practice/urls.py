from django.urls import path

from generation.practice.views import assignments, passages, room

urlpatterns = [
    path("practice/", room.room, name="practice"),
    path("practice/save/", room.save, name="practice_save"),
    path("practice/midi/", room.midi, name="practice_midi"),
    path("practice/drill/", passages.drill, name="drill"),
    path("practice/drills/<int:pk>/delete/", passages.delete_drill, name="drill_delete"),
    path("practice/along/", passages.along, name="along"),
    path("practice/along/score/", passages.along_score, name="along_score"),
    path("practice/along/<int:pk>/delete/", passages.delete_log, name="along_delete"),
    path("practice/assignments/", assignments.assignments, name="assignments"),
    path("practice/assignments/new/", assignments.new, name="assignment_new"),
    path("practice/assignments/<int:pk>/", assignments.results, name="assignment_results"),
    path("practice/assignments/<int:pk>/csv/", assignments.results_csv, name="assignment_csv"),
    path("practice/assignments/<int:pk>/delete/", assignments.delete, name="assignment_delete"),
    path("practice/enrolments/<int:pk>/withdraw/", assignments.withdraw, name="assignment_withdraw"),
    path("a/<slug:token>/", assignments.link, name="assignment"),
]
