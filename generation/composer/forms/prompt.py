"""The composer's prompt."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from django import forms

from generation.composer.models import Composition
from generation.core.forms import choices
from generation.library.models import Piece
from generation.ml.styles.files import STRENGTHS
from generation.music import words
from generation.music.briefs import MAX_SEED, MAX_TAKES, RANDOM_SEEDS, TEMPOS, Brief
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.prompts import ENDINGS, GENRES, GROOVES, LEVELS, MAX_MEASURES, MOODS
from generation.styles.models import Style

METERS = ("4/4", "3/4", "6/8", "2/4", "2/2", "5/4", "7/8", "9/8", "12/8")
_TONICS = sorted(map(Note, range(-7, 11)), key=lambda note: ("CDEFGAB".index(note.letter), note.alter))


class ComposeForm(forms.Form):
    words = forms.CharField(
        label="Say what you want",
        required=False,
        max_length=words.MAX_LENGTH,
        widget=forms.Textarea({"rows": 3, "placeholder": "8 bars, high energy, fairly complex, D major"}),
    )
    piece = forms.TypedChoiceField(label="Start from", required=False, coerce=int, empty_value=None)
    tonic = forms.ChoiceField(
        label="Key", choices=[(str(note), str(note).replace("b", "♭").replace("#", "♯")) for note in _TONICS]
    )
    mode = forms.ChoiceField(choices=choices(("major", "minor")))
    meter = forms.ChoiceField(choices=choices(METERS))
    measures = forms.IntegerField(label="Bars", min_value=1, max_value=MAX_MEASURES)
    genre = forms.ChoiceField(choices=choices(GENRES, "Any"), required=False)
    mood = forms.ChoiceField(choices=choices(sorted(MOODS), "Any"), required=False)
    groove = forms.ChoiceField(choices=choices(GROOVES))
    energy = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)
    complexity = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)
    ending = forms.ChoiceField(choices=choices(ENDINGS), widget=forms.RadioSelect)
    tempo = forms.FloatField(
        min_value=TEMPOS[0], max_value=TEMPOS[1], required=False, widget=forms.NumberInput({"placeholder": "Usual"})
    )
    bass = forms.BooleanField(required=False)
    drums = forms.BooleanField(required=False)
    adventure = forms.IntegerField(
        label="Adventurousness",
        min_value=0,
        max_value=100,
        widget=forms.NumberInput({"type": "range", "step": 5}),
        help_text="From the likeliest chords to the least expected.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=MAX_SEED, required=False, widget=forms.NumberInput({"placeholder": "Random"})
    )
    takes = forms.IntegerField(min_value=1, max_value=MAX_TAKES)
    style = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    strength = forms.ChoiceField(choices=choices(STRENGTHS))
    threshold = forms.FloatField(
        label="KL threshold",
        min_value=0,
        max_value=20,
        required=False,
        widget=forms.NumberInput({"placeholder": "Off"}),
        help_text="If set, the style chooses only where it differs from the base model by more than this.",
    )

    def __init__(self, *args: Any, pieces: Sequence[Piece] = (), styles: Sequence[Style] = (), **options: Any) -> None:
        super().__init__(*args, **options)
        offered = {
            "piece": [("", "Nothing"), *((piece.pk, f"{piece.title} ({piece.key})") for piece in pieces)],
            "style": [("", "None"), *((style.pk, style.name) for style in styles)],
        }
        for name, listed in offered.items():
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = listed
            field.error_messages["invalid_choice"] = f"That {name} is no longer there."

    def brief(self) -> Brief:
        data = self.cleaned_data
        key = str(Key.parse(f"{data['tonic']} {data['mode']}"))
        seed = secrets.randbelow(RANDOM_SEEDS) if data["seed"] is None else data["seed"]
        values: dict[str, Any] = data | {"key": key, "seed": seed}
        return Brief(**{field.name: values[field.name] for field in fields(Brief)})


def form_values(brief: Brief) -> dict[str, Any]:
    """There is no seed, so that generating again gives new takes."""
    tonic, mode = brief.key.split()
    return asdict(brief) | {"tonic": tonic, "mode": mode, "seed": None}


def initial_values(composition: Composition | None) -> dict[str, Any]:
    values = form_values(composition.brief if composition else Brief())
    if composition:
        values |= {"words": composition.words, "piece": composition.piece_id, "style": composition.style_id}
        if composition.piece_id or composition.lead_in_data:
            # The piece gave these, and the form may not offer them.
            values |= {"tempo": None, "meter": Brief.meter}
    return values


def read_words(text: str) -> words.Understanding:
    """What the words ask for, less whatever the form would refuse."""
    understood = words.understand(text)
    for phrase in list(understood.phrases):
        for name, value in phrase.settings.items():
            field = ComposeForm.base_fields[name]
            try:
                field.clean(value)
            except forms.ValidationError:
                understood.problems.append(f"“{phrase.words}” is out of range: choose {_allowed(field)}.")
                understood.phrases.remove(phrase)
                understood.settings.pop(name, None)
    return understood


def _allowed(field: Any) -> str:
    if isinstance(field, forms.ChoiceField):
        return "one of " + ", ".join(value for value, _ in field.widget.choices)
    return f"from {field.min_value} to {field.max_value}"
