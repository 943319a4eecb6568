from django.contrib.auth.decorators import login_required
from django.urls import path

from generation.composer.views import compositions, prompts, takes

# A member's take and a visitor's answer to the same requests.
_OF_A_TAKE = (
    ("", takes.state, "take"),
    ("edit/", takes.edit, "take_edit"),
    ("regenerate/", takes.regenerate, "take_regenerate"),
    ("alternatives/", takes.alternatives, "take_alternatives"),
    ("download.<slug:extension>", takes.export, "take_download"),
)

urlpatterns = [
    path("compose/", compositions.page, name="composer"),
    path("compose/generate/", prompts.generate, name="composer_generate"),
    path("compose/try/", prompts.try_out, name="composer_try"),
    path("compose/words/", prompts.words, name="composer_words"),
    path("compose/history/", compositions.history, name="composer_history"),
    path("compose/<int:pk>/", login_required(compositions.page), name="composition"),
    path("compose/<int:pk>/state/", compositions.state, name="composition_state"),
    path("compose/<int:pk>/delete/", compositions.delete, name="composition_delete"),
    path("compose/takes/<int:pk>/save/", takes.save, name="take_save"),
    *(path(f"compose/takes/<int:pk>/{end}", login_required(view), name=name) for end, view, name in _OF_A_TAKE),
    *(path(f"compose/try/<int:number>/{end}", view, name=f"trial_{name}") for end, view, name in _OF_A_TAKE),
]
