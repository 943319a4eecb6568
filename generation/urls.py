from django.urls import include, path

FEATURES = ("home", "library", "sheets", "composer", "harmony", "styles", "gallery", "practice", "archive", "core")

urlpatterns = [path("", include(f"generation.{feature}.urls")) for feature in FEATURES]
