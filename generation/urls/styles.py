from django.urls import path

from generation.views import style_pages, styles

urlpatterns = [
    path("styles/", styles.styles, name="styles"),
    path("styles/new/", styles.teach, name="style_new"),
    path("styles/lesson/", styles.lesson, name="style_lesson"),
    path("styles/upload/", styles.upload, name="style_upload"),
    path("styles/<int:pk>/", style_pages.page, name="style"),
    path("styles/<int:pk>/audition/", style_pages.audition, name="style_audition"),
    path("styles/<int:pk>/report/", style_pages.report, name="style_report"),
    path("styles/<int:pk>/retrain/", styles.teach, name="style_retrain"),
    path("styles/<int:pk>/rename/", styles.rename, name="style_rename"),
    path("styles/<int:pk>/delete/", styles.delete, name="style_delete"),
    path("styles/<int:pk>/download/", styles.download_style, name="style_download"),
    path("styles/<int:pk>/fork/", styles.fork, name="style_fork"),
]
