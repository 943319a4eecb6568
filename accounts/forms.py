from typing import Any

from allauth.account import forms as allauth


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
