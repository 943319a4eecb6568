from django.urls import path

from generation.views import assets, home

urlpatterns = [
    path("", home.home, name="home"),
    path("credits/", home.credits, name="credits"),
    path("fonts/<slug:name>.otf", assets.font, name="font"),
    path("sound/<slug:name>.wav", assets.sound, name="sound"),
]
