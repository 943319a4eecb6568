from django.urls import path

from generation.views import practice

urlpatterns = [
    path("practice/", practice.room, name="practice"),
    path("practice/save/", practice.save, name="practice_save"),
    path("practice/midi/", practice.midi, name="practice_midi"),
    path("practice/drill/", practice.drill, name="drill"),
    path("practice/drills/<int:pk>/delete/", practice.delete_drill, name="drill_delete"),
]
