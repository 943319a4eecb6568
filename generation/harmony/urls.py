from django.urls import path

from generation.harmony.views import pieces, takes

urlpatterns = [
    path("harmony/pieces/<int:pk>/", pieces.page, name="harmonise"),
    path("harmony/takes/<int:pk>/", takes.review, name="harmony_review"),
    path("harmony/takes/<int:pk>/offers/", takes.offers, name="harmony_offers"),
    path("harmony/takes/<int:pk>/preview/", takes.preview, name="harmony_preview"),
    path("harmony/takes/<int:pk>/move/", takes.move, name="harmony_move"),
    path("harmony/takes/<int:pk>/reharmonise/", takes.reharmonise, name="harmony_reharmonise"),
    path("harmony/takes/<int:pk>/before/", takes.before, name="harmony_before"),
]
