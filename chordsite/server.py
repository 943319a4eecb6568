"""A web process: Daphne with a cap on request sizes, on a listening socket that `serve` hands down."""

# This import installs the asyncio reactor, which has to happen before anything else imports Twisted.
from daphne.server import Server  # isort: skip

import asyncio
import gc
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings
from django.urls import get_resolver
from twisted.internet import reactor

from chordsite.supervisor import exit_with_parent
from generation.core import upload_ticket

CHUNK_BYTES = 1 << 18
DRAIN_SECONDS = 30
DATABASE_PATIENCE_SECONDS = 1.5
# Python's own 700 is less than one batch of practice steps holds, so short-lived objects would count as old.
COLLECTION_THRESHOLDS = (10_000, 5, 20)


class CappedRequest(WebRequest):
    """Twisted receives and parses a whole body before Django sees any of it, so the cap has to be here."""

    content: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)
        self.received = 0
        self.refused = False
        self.writable = asyncio.Event()
        self.writable.set()

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self.limit = upload_ticket.request_limit(self.getCookie(upload_ticket.COOKIE.encode()))
        if length and length > self.limit:
            self.refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if not self.refused and self.received > self.limit:
            self.refuse()
        if not self.refused:
            super().handleContentChunk(data)

    def refuse(self) -> None:
        """Answer at once, but read and drop the rest for a while: a browser shows no answer if it is cut off."""
        self.refused = True
        self.content.close()
        self.content = BytesIO()
        self.requestHeaders.removeHeader(b"Expect")
        body = f"That is too much to send at once: the limit is {self.limit // settings.MEGABYTE} MB.\n"
        head = f"HTTP/1.1 413 Content Too Large\r\nContent-Type: text/plain\r\nContent-Length: {len(body)}\r\n"
        self.transport.write(f"{head}Connection: close\r\n\r\n{body}".encode())
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self.transport.abortConnection)

    def process(self) -> None:
        if self.refused:
            self.transport.loseConnection()
            return
        if forwarded := self.requestHeaders.getRawHeaders(b"X-Forwarded-For"):
            # Daphne believes the first address, which the client chooses. Our proxy wrote the last.
            self.requestHeaders.setRawHeaders(b"X-Forwarded-For", [forwarded[-1].split(b",")[-1].strip()])
        # Twisted has spooled a large body to disk, and Daphne would load all of it into a queue at once.
        self.body, self.content = self.content, BytesIO()
        self.body.seek(0)
        super().process()

    # Twisted says through these whether the client keeps up. Daphne would queue a whole download in memory.
    def pauseProducing(self) -> None:
        self.writable.clear()

    def resumeProducing(self) -> None:
        self.writable.set()

    stopProducing = resumeProducing

    def finish(self) -> None:
        if self.producer and self.channel:
            self.unregisterProducer()
        super().finish()


async def feed_body(application: Callable, scope: dict[str, Any], receive: Callable, send: Callable) -> None:
    """Hand the application a request's body chunk by chunk, in place of the empty one that Daphne has queued."""
    if (body := scope.pop("body")) is None:
        return await application(scope, receive, send)

    async def receive_chunk() -> dict[str, Any]:
        if not body.closed and (chunk := body.read(CHUNK_BYTES)):
            await asyncio.sleep(0)  # Let the sockets have their turn.
            return {"type": "http.request", "body": chunk, "more_body": True}
        body.close()
        return await receive()

    with body:
        await application(scope, receive_chunk, send)


class CappedFactory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = CappedRequest
        return protocol


class CappedServer(Server):
    def __init__(self, application: Any, listener: socket.socket) -> None:
        proxied = settings.BEHIND_TLS_PROXY
        super().__init__(
            partial(feed_body, application),
            endpoints=["adopted in listen()"],
            ready_callable=self.listen,
            websocket_max_message_size=settings.MAX_SOCKET_MESSAGE_BYTES,
            websocket_max_frame_size=settings.MAX_SOCKET_MESSAGE_BYTES,
            proxy_forwarded_address_header="X-Forwarded-For" if proxied else None,
            proxy_forwarded_proto_header="X-Forwarded-Proto" if proxied else None,
        )
        self.endpoints: list[str] = []
        self.listener = listener

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        return super().create_application(protocol, scope | {"body": getattr(protocol, "body", None)})

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.send":
            # The limit is for what clients send, but Autobahn would hold our own replies to it too.
            protocol.maxMessagePayloadSize = 0
            try:
                await super().handle_reply(protocol, message)
            finally:
                protocol.maxMessagePayloadSize = settings.MAX_SOCKET_MESSAGE_BYTES
            return
        await super().handle_reply(protocol, message)
        if message.get("more_body") and protocol.channel:
            if not protocol.producer:
                protocol.registerProducer(protocol, streaming=True)
            await protocol.writable.wait()

    def listen(self) -> None:
        self.listener.setblocking(False)
        # Connections inherit this. Nagle's algorithm would hold the second of two quick messages for 40 ms.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        reactor.adoptStreamPort(self.listener.fileno(), self.listener.family, CappedFactory(self))


def main(listener: socket.socket) -> None:
    exit_with_parent()
    gc.set_threshold(*COLLECTION_THRESHOLDS)
    if pool := settings.DATABASES["default"]["OPTIONS"].get("pool"):
        pool["timeout"] = DATABASE_PATIENCE_SECONDS
    from chordsite.asgi import application
    from generation.core.jobs import handlers

    # WhiteNoise hands over plain file objects, which Django reads in a thread, with this warning.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    get_resolver().url_patterns  # noqa: B018 - imports every view now instead of in the first request
    handlers.discover()

    def warm_up() -> None:
        from generation.core.jobs.celery import app

        app.amqp  # noqa: B018
        handlers.run_start_hooks(handlers.WEB)
        gc.freeze()  # Otherwise each full collection walks all of Django, and stalls every socket.

    threading.Thread(target=warm_up, daemon=True).start()
    CappedServer(application, listener).run()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
