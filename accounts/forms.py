from typing import Any

from allauth.account import forms as allauth
from django import forms

from accounts.models import User


class SignupForm(allauth.SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, label, help_text in [
            ("username", "Username", "Shown on whatever you choose to publish."),
            ("email", "Email", "Only for resetting your password."),
            ("password1", "Password", "Eight characters or more, and not a common one."),
            ("password2", "Password again", ""),
        ]:
            self.fields[name].label, self.fields[name].help_text = label, help_text
            self.fields[name].widget.attrs.pop("placeholder", None)
        self.order_fields(["username", "email"])


class LoginForm(allauth.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = "Username or email"
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)


class ResetPasswordForm(allauth.ResetPasswordForm):
    users: list[User]

    def clean_email(self) -> str:
        email = super().clean_email()
        self.users = [user for user in self.users if user.email.lower() == email.lower()]
        return email


class PasswordForm(forms.Form):
    """For what somebody who merely finds a member signed in must not be able to do."""

    refusal = "That is not your password, so nothing was changed."
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, member: User, *args: Any) -> None:
        super().__init__(*args)
        self.member = member

    def clean_password(self) -> None:
        if not self.member.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(self.refusal)


class ChangeEmailForm(PasswordForm):
    email = forms.EmailField(label="New address", max_length=254)
    field_order = ["email"]

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if email == self.member.email.lower():
            raise forms.ValidationError("That is your address already.")
        return email
