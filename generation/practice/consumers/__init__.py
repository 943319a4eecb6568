"""The practice room's two sockets. docs/practice.md describes their messages."""

from django.urls import path

from generation.practice.consumers.drill import DrillConsumer
from generation.practice.consumers.room import RoomConsumer

websocket_urlpatterns = [
    path("ws/practice/", RoomConsumer.as_asgi()),
    path("ws/drill/", DrillConsumer.as_asgi()),
]
