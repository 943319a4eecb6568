"""
An archive may be as large as the storage quota, far above the cap on other requests.

The server has to decide from the headers alone, before Django knows who is asking. So the profile page gives its
member a signed cookie for the import address, and a request that bears it may be that large.
"""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import HttpResponse

COOKIE = "upload_ticket"
LIFETIME = timedelta(days=1)


def grant(response: HttpResponse, path: str) -> None:
    ticket = signing.dumps(True, salt=COOKIE)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, ticket, LIFETIME, path=path, secure=secure, httponly=True, samesite="Strict")


def request_limit(ticket: bytes | None) -> int:
    try:
        signing.loads((ticket or b"").decode("latin-1"), salt=COOKIE, max_age=LIFETIME)
    except signing.BadSignature:
        return settings.MAX_REQUEST_BYTES
    return settings.MAX_REQUEST_BYTES + settings.STORAGE_QUOTA_BYTES
