"""The forms of a member's own page."""

from django import forms

from accounts.forms import PasswordForm
from accounts.models import User


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["bio"]
        widgets = {"bio": forms.Textarea({"rows": 3})}


class ImportForm(forms.Form):
    archive = forms.FileField(label="An archive from Chordsite", widget=forms.FileInput({"accept": ".zip"}))


class DeleteForm(PasswordForm):
    refusal = "That is not your password, so nothing was deleted."
