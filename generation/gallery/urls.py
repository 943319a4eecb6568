from django.urls import path, re_path

from generation.gallery.views import browsing, sharing
from generation.styles.views import pages

urlpatterns = [
    path("gallery/", browsing.gallery, name="gallery"),
    path("gallery/compare/", pages.compare, name="compare"),
    re_path(r"^gallery/by/(?P<username>[\w.@+-]+)/$", browsing.author, name="author"),
    path("styles/<int:pk>/like/", browsing.like, name="style_like"),
    path("styles/<int:pk>/complain/", browsing.complain, name="style_complain"),
    path("styles/<int:pk>/share/", sharing.share_style, name="style_share"),
    path("styles/<int:pk>/relink/", sharing.renew_style_link, name="style_relink"),
    path("library/<int:pk>/share/", sharing.share_piece, name="share_piece"),
    path("library/<int:pk>/unshare/", sharing.unshare_piece, name="unshare_piece"),
    path("s/<slug:token>/", pages.linked_page, name="style_link"),
    path("p/<slug:token>/", sharing.shared_progression, name="shared_progression"),
    path("p/<slug:token>/chords.mid", sharing.shared_midi, name="shared_midi"),
]
