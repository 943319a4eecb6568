from django.urls import path

from generation.styles.views import own, pages, report

urlpatterns = [
    path("styles/", own.styles, name="styles"),
    path("styles/new/", own.teach, name="style_new"),
    path("styles/chart/", own.chart_to_mark, name="style_chart_to_mark"),
    path("styles/upload/", own.upload, name="style_upload"),
    path("styles/<int:pk>/", pages.page, name="style"),
    path("styles/<int:pk>/audition/", pages.audition, name="style_audition"),
    path("styles/<int:pk>/report/", report.report, name="style_report"),
    path("styles/<int:pk>/retrain/", own.teach, name="style_retrain"),
    path("styles/<int:pk>/rename/", own.rename, name="style_rename"),
    path("styles/<int:pk>/delete/", own.delete, name="style_delete"),
    path("styles/<int:pk>/download/", own.download_style, name="style_download"),
    path("styles/<int:pk>/fork/", own.fork, name="style_fork"),
]
