"""The library's forms."""

from typing import Any

from django import forms

from generation.core.forms import LineField
from generation.library.models import TITLE_LENGTH
from generation.music.errors import MusicError
from generation.music.keys import KEYS, Key


class TypedPieceForm(forms.Form):
    text = forms.CharField(
        label="Chords",
        strip=False,
        widget=forms.Textarea(
            {"rows": 6, "placeholder": "| Dm7b5 G7b9 | Cm6 | % |", "spellcheck": "false", "autocapitalize": "off"}
        ),
        help_text="Symbols or numerals, with or without bar lines. A song sheet or an iReal Pro link works too.",
    )
    title = forms.CharField(
        max_length=TITLE_LENGTH, required=False, widget=forms.TextInput({"placeholder": "Optional"})
    )
    key = forms.TypedChoiceField(
        choices=[("", "Find it from the chords"), *((str(key), str(key)) for key in KEYS)],
        coerce=Key.parse,
        empty_value=None,
        required=False,
        help_text="Numerals need one.",
    )


class RenameForm(forms.Form):
    title = LineField(max_length=TITLE_LENGTH)


# Each action, and the field that it cannot do without.
_NEEDS = {
    **dict.fromkeys(("chord", "split", "merge", "restore", "shift"), "beat"),
    **dict.fromkeys(("hear", "leave_out"), "track"),
    **dict.fromkeys(("key", "meter", "melody", "sections"), "action"),
}


class CorrectionForm(forms.Form):
    """One correction from the piece page. `beat` is where a chord sounds, or how far the bar lines move."""

    action = forms.ChoiceField(choices=[(name, name) for name in _NEEDS])
    text = forms.CharField(max_length=60, required=False)
    beat = forms.FloatField(min_value=-1e6, max_value=1e6, required=False)
    track = forms.IntegerField(required=False)
    sections = forms.CharField(required=False)  # JSON: the source's second at which each starts, and its name

    def checked(self) -> dict[str, Any]:
        """The cleaned fields, with the one that the action needs there."""
        if self.is_valid() and self.cleaned_data[_NEEDS[self.cleaned_data["action"]]] is not None:
            return self.cleaned_data
        raise MusicError("That is not a correction that can be made.")
