"""Whenever a member's sessions may have ended, their open sockets check whether they are still signed in."""

from typing import Any

from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from accounts.models import User
from generation import events


@receiver([post_save, post_delete], sender=User)
def member_changed(instance: User, **_: Any) -> None:
    events.publish(f"member.{instance.pk}")


@receiver(user_logged_out)
def member_signed_out(user: User | None, **_: Any) -> None:
    if user:
        member_changed(user)
