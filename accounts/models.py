from allauth.account.models import EmailAddress
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    bio = models.TextField("about you", max_length=500, blank=True, help_text="Shown beside your public styles.")
    # Set once the member has asked for deletion, until the last of what they own is gone.
    leaving = models.BooleanField(default=False, editable=False, db_index=True)

    def close(self) -> None:
        self.leaving, self.is_active = True, False
        self.save(update_fields=["leaving", "is_active"])

    def pending_addresses(self) -> models.QuerySet[EmailAddress]:
        """An address that takes the place of `email` if the link sent to it is followed."""
        return EmailAddress.objects.filter(user=self, primary=False, verified=False).exclude(email__iexact=self.email)


class Mail(models.Model):
    """A message that waits for a worker to send it."""

    to = models.EmailField()
    subject = models.TextField()
    body = models.TextField()
    tries = models.PositiveSmallIntegerField(default=0)
    due = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.subject
