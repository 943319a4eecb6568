"""What is asked of Harmonise, Reharmonise and the named moves."""

from collections.abc import Sequence
from typing import Any

from django import forms

from generation.core.forms import choices, key_choices
from generation.music.briefs import MAX_TAKES
from generation.music.characters import GENRES
from generation.music.progression import Progression
from generation.music.prompts import LEVELS
from generation.music.reharmonising.moves import MOVES
from generation.styles.models import Style

FROM_CHORDS, FROM_MELODY = "chords", "melody"


class DistanceForm(forms.Form):
    distance = forms.IntegerField(
        label="How far", min_value=0, max_value=100, initial=35, widget=forms.NumberInput({"type": "range", "step": 5})
    )


class HarmonyForm(DistanceForm):
    source = forms.ChoiceField(label="Start from", widget=forms.RadioSelect)
    key = forms.ChoiceField(required=False)
    genre = forms.ChoiceField(choices=choices(GENRES, "As the piece suggests"), required=False)
    style = forms.TypedChoiceField(
        label="Personal style",
        required=False,
        coerce=int,
        empty_value=None,
        error_messages={"invalid_choice": "That style is no longer there."},
    )
    complexity = forms.ChoiceField(
        choices=choices(LEVELS, "Auto"), required=False, widget=forms.RadioSelect, initial=""
    )
    energy = forms.ChoiceField(
        choices=choices(LEVELS, "Auto"),
        required=False,
        widget=forms.RadioSelect,
        initial="",
        help_text="How often the chords change, and how hard the band plays.",
    )
    takes = forms.IntegerField(min_value=1, max_value=MAX_TAKES, initial=4)

    def __init__(self, data: Any, piece: Progression, styles: Sequence[Style], **options: Any) -> None:
        super().__init__(data, **options)
        sources = [(FROM_CHORDS, "Its chords")] * bool(piece.chords)
        sources += [(FROM_MELODY, "The melody alone")] * bool(piece.melody)
        offered: dict[str, Sequence[tuple[object, str]]] = {
            "source": sources,
            "key": [("", "As the tune suggests"), *key_choices(piece.key)],
            "style": [("", "None"), *((style.pk, style.name) for style in styles)],
        }
        for name, listed in offered.items():
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = listed
        self.fields["source"].initial = sources[0][0] if sources else None
        if len(sources) == 1:
            self.fields["source"].widget = forms.HiddenInput()
        self.fields["source"].error_messages["invalid_choice"] = "The piece has changed since this page was opened."
        self.fields["distance"].required = bool(piece.chords)


class MoveForm(forms.Form):
    """A move, one chord's moves, or one variant of a move at one chord."""

    move = forms.ChoiceField(choices=[(name, move.label) for name, move in MOVES.items()], required=False)
    index = forms.IntegerField(label="Chord", min_value=0, required=False)
    number = forms.IntegerField(min_value=0, required=False)

    def __init__(self, data: Any, music: Progression) -> None:
        super().__init__(data)
        self.music = music

    def clean(self) -> None:
        index = self.cleaned_data.get("index")
        if index is not None and index >= len(self.music.spans):
            raise forms.ValidationError("There is no such chord.")
        if index is None and not self.cleaned_data.get("move"):
            raise forms.ValidationError("Choose a move or a chord.")
