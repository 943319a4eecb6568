import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import OriginValidator
from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
http = get_asgi_application()

# These import models, so they have to follow Django's set-up.
from channels.auth import AuthMiddlewareStack  # noqa: E402
from django.urls import re_path  # noqa: E402

from generation.core.consumers import NoSuchSocket  # noqa: E402
from generation.sockets import websocket_urlpatterns  # noqa: E402

sockets = URLRouter([*websocket_urlpatterns, re_path("", NoSuchSocket.as_asgi())])
application = ProtocolTypeRouter(
    {"http": http, "websocket": OriginValidator(AuthMiddlewareStack(sockets), settings.SITE_ORIGINS)}
)
