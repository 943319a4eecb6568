from django.urls import path

from generation.composer.views import compositions, takes

urlpatterns = [
    path("compose/", compositions.page, name="composer"),
    path("compose/generate/", compositions.generate, name="composer_generate"),
    path("compose/words/", compositions.words, name="composer_words"),
    path("compose/history/", compositions.history, name="composer_history"),
    path("compose/<int:pk>/", compositions.page, name="composition"),
    path("compose/<int:pk>/state/", compositions.state, name="composition_state"),
    path("compose/<int:pk>/delete/", compositions.delete, name="composition_delete"),
    path("compose/takes/<int:pk>/", takes.state, name="take"),
    path("compose/takes/<int:pk>/edit/", takes.edit, name="take_edit"),
    path("compose/takes/<int:pk>/regenerate/", takes.regenerate, name="take_regenerate"),
    path("compose/takes/<int:pk>/alternatives/", takes.alternatives, name="take_alternatives"),
    path("compose/takes/<int:pk>/save/", takes.save, name="take_save"),
    path("compose/takes/<int:pk>/download.<slug:extension>", takes.export, name="take_download"),
]
