from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError

from accounts.models import Mail, User


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        message = self.render_mail(template_prefix, email, context)
        Mail.objects.create(to=email, subject=message.subject, body=message.body)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        # A name is part of an address, where dots alone would mean a folder.
        if not any(map(str.isalnum, username)):
            raise ValidationError("A username needs a letter or a digit.")
        return super().clean_username(username, shallow)

    def set_password(self, user: User, password: str) -> None:
        """A new password lifts the lock that wrong guesses put on the name, and cancels a change of address."""
        super().set_password(user, password)
        self._delete_login_attempts_cached_email(self.request, username=user.username)
        user.pending_addresses().delete()
