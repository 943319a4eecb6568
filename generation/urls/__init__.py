from generation.urls import composer, gallery, home, jobs, library, practice, styles

urlpatterns = [
    pattern for area in (home, library, composer, styles, gallery, practice, jobs) for pattern in area.urlpatterns
]
