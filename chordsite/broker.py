"""The embedded broker: kombu's filesystem transport, with messages that appear whole and may be garbage."""

import logging
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps

logger = logging.getLogger(__name__)


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        # kombu writes in place, so a quick worker can take a message that is still empty.
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        try:
            payload = super()._get(queue)
            self.Message(payload, channel=self)  # Celery would build this too, and stop if it could not.
        except (ValueError, LookupError, TypeError, AttributeError):
            logger.warning("Dropped an unreadable message from the %s queue", queue)
            raise Empty from None
        return payload


class Transport(filesystem.Transport):
    Channel = Channel
