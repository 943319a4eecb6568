from django.urls import path

from generation.practice import views

urlpatterns = [
    path("practice/", views.room, name="practice"),
    path("practice/save/", views.save, name="practice_save"),
    path("practice/midi/", views.midi, name="practice_midi"),
    path("practice/drill/", views.drill, name="drill"),
    path("practice/drills/<int:pk>/delete/", views.delete_drill, name="drill_delete"),
]
