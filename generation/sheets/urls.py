from django.urls import path

from generation.sheets import views

urlpatterns = [
    path("sheet/", views.printable, name="sheet"),
    path("sheet/engraved/", views.engraved, name="sheet_engraved"),
    path("sheet/music.woff2", views.music_font, name="sheet_font"),
]
