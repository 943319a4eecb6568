"""Sending mail, in a worker: no page waits for the mail server, or shows by its answer who is a member."""

import logging
from datetime import timedelta

from django.core.mail import send_mail
from django.utils import timezone

from accounts.models import Mail

logger = logging.getLogger(__name__)

MAX_TRIES = 8
FIRST_PAUSE = timedelta(seconds=30)  # It doubles, so the last try comes after about an hour.


def send_due_mail() -> None:
    while mail := Mail.objects.filter(due__lte=timezone.now()).order_by("due").first():
        # Putting it off first keeps other workers from it, and brings it back if this one dies.
        later = timezone.now() + FIRST_PAUSE * 2**mail.tries
        if not Mail.objects.filter(pk=mail.pk, tries=mail.tries).update(tries=mail.tries + 1, due=later):
            continue
        try:
            send_mail(mail.subject, mail.body, None, [mail.to])
        except (OSError, ValueError) as error:
            logger.error("Try %s of %s at sending “%s” failed: %s", mail.tries + 1, MAX_TRIES, mail, error)
            if mail.tries + 1 < MAX_TRIES:
                continue
        mail.delete()
