from django.urls import path

from generation.library.views import listing, melody, piece

urlpatterns = [
    path("library/", listing.library, name="library"),
    path("library/upload/", listing.upload, name="piece_upload"),
    path("library/type/", listing.type_chords, name="piece_type"),
    path("library/melody/", melody.new, name="melody_new"),
    path("library/melody/create/", melody.create, name="melody_create"),
    path("library/melody/write-down/", melody.write_down, name="melody_write_down"),
    path("library/<int:pk>/melody/", melody.page, name="piece_melody"),
    path("library/<int:pk>/melody/save/", melody.save, name="piece_melody_save"),
    path("library/<int:pk>/", piece.page, name="piece"),
    path("library/<int:pk>/row/", listing.row, name="piece_row"),
    path("library/<int:pk>/state/", piece.state, name="piece_state"),
    path("library/<int:pk>/notes/", piece.notes, name="piece_notes"),
    path("library/<int:pk>/lines/", piece.lines, name="piece_lines"),
    path("library/<int:pk>/correct/", piece.correct, name="piece_correct"),
    path("library/<int:pk>/analyze/", piece.analyze_again, name="piece_analyze"),
    path("library/<int:pk>/rename/", piece.rename, name="piece_rename"),
    path("library/<int:pk>/delete/", piece.delete, name="piece_delete"),
    path("library/<int:pk>/original/", piece.original, name="piece_original"),
    path("library/<int:pk>/chords.<slug:extension>", piece.export, name="piece_export"),
]
