"""Open sockets check again whenever a member's sign-in may have ended, or what they serve is deleted."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from accounts.models import User
from generation.core import events


@receiver([post_save, post_delete], sender=User)
def member_changed(instance: User, **_: Any) -> None:
    events.publish(f"member.{instance.pk}")


@receiver(post_delete, sender=Session)
def session_ended(instance: Session, **_: Any) -> None:
    if member := instance.get_decoded().get(SESSION_KEY):
        events.publish(f"member.{member}")


def announce_deletion(instance: Any, **_: Any) -> None:
    """For a row with a `topic`, which open sockets may be serving."""
    events.publish(instance.topic)
