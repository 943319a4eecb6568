"""The forms of a member's own page."""

from typing import Any

from django import forms

from accounts.models import User


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["bio"]
        widgets = {"bio": forms.Textarea({"rows": 3})}


class ImportForm(forms.Form):
    archive = forms.FileField(label="An archive from Chordsite", widget=forms.FileInput({"accept": ".zip"}))


class DeleteForm(forms.Form):
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, member: User, *args: Any) -> None:
        super().__init__(*args)
        self.member = member

    def clean_password(self) -> None:
        if not self.member.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password, so nothing was deleted.")
