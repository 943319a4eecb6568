"""The practice pages' sockets. `messages` has what they take, and the presenters what they reply."""

from django.urls import path

from generation.practice.consumers.along import AlongConsumer
from generation.practice.consumers.drill import DrillConsumer
from generation.practice.consumers.room import RoomConsumer

websocket_urlpatterns = [
    path("ws/practice/", RoomConsumer.as_asgi()),
    path("ws/drill/", DrillConsumer.as_asgi()),
    path("ws/along/", AlongConsumer.as_asgi()),
]
