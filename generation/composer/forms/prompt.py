"""The composer's prompt. Only what the member has set is sent; the words, the piece and the style give the rest."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from generation.core.forms import choices
from generation.library.models import Piece
from generation.ml.styles.files import STRENGTHS
from generation.music import words
from generation.music.briefs import MAX_SEED, MAX_TAKES, RANDOM_SEEDS, TEMPOS, Brief, Settings
from generation.music.characters import GENRES, MOODS
from generation.music.errors import MusicError
from generation.music.grooves import GROOVE_CHOICES
from generation.music.habits import Habits
from generation.music.keys import MODES
from generation.music.notes import Note
from generation.music.progression import Progression
from generation.music.prompts import LEVELS
from generation.music.song_forms import MAX_BARS, MAX_FORM_LENGTH, WHOLE_SONG, parse_form
from generation.styles.models import Style

METERS = ("4/4", "3/4", "6/8", "2/4", "2/2", "5/4", "7/8", "9/8", "12/8")
FORM_EXAMPLES = {
    "": "One idea, with no sections",
    WHOLE_SONG: "A whole song, as the genre has it",
    "verse-chorus": "Verse and chorus",
    "verse-chorus-bridge": "Verse, pre-chorus, chorus and bridge",
    "AABA": "AABA, 32 bars",
    "ABAC": "ABAC, 32 bars",
    "AABB": "AABB, 32 bars",
    "twelve-bar": "Twelve-bar blues",
    "Bridge": "A bridge",
}
_TONICS = sorted(map(Note, range(-7, 11)), key=lambda note: ("CDEFGAB".index(note.letter), note.alter))
_ENDINGS = [("resolve", "Resolve"), ("loop", "Loop"), ("open", "Open")]
# Sent empty, these say "none". Any other that is empty is left to be filled in.
_MAY_BE_NONE = ("genre", "mood", "form")
_NOT_SETTINGS = ("words", "piece", "style")


class ComposeForm(forms.Form):
    words = forms.CharField(
        label="Say what you want",
        max_length=words.MAX_LENGTH,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "A hopeful pop song in D: intro, verse, chorus, bridge, chorus"}
        ),
    )
    piece = forms.TypedChoiceField(label="Start from", coerce=int, empty_value=None)
    form = forms.CharField(label="Sections", max_length=MAX_FORM_LENGTH, widget=forms.Textarea({"rows": 2}))
    genre = forms.ChoiceField(choices=choices(sorted(GENRES), "Any"))
    mood = forms.ChoiceField(choices=choices(sorted(MOODS), "Any"))
    groove = forms.ChoiceField(choices=GROOVE_CHOICES)
    tonic = forms.ChoiceField(
        label="Key", choices=[(str(note), str(note).replace("b", "♭").replace("#", "♯")) for note in _TONICS]
    )
    mode = forms.ChoiceField(choices=choices(MODES))
    meter = forms.ChoiceField(choices=choices(METERS))
    measures = forms.IntegerField(label="Bars", min_value=1, max_value=MAX_BARS)
    energy = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)
    complexity = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)
    ending = forms.ChoiceField(choices=_ENDINGS, widget=forms.RadioSelect)
    tempo = forms.FloatField(min_value=TEMPOS[0], max_value=TEMPOS[1])
    bass = forms.BooleanField()
    drums = forms.BooleanField()
    adventure = forms.IntegerField(
        label="Adventurousness",
        min_value=0,
        max_value=100,
        widget=forms.NumberInput({"type": "range", "step": 5}),
        help_text="From the likeliest chords to the least expected.",
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=MAX_SEED,
        widget=forms.NumberInput({"placeholder": "Random"}),
        help_text="The same number and settings give the same takes again.",
    )
    takes = forms.IntegerField(min_value=1, max_value=MAX_TAKES)
    style = forms.TypedChoiceField(
        label="Personal style", coerce=int, empty_value=None, help_text="One that was taught from someone's own music."
    )
    strength = forms.ChoiceField(label="How much of it", choices=choices(STRENGTHS))
    threshold = forms.FloatField(
        label="KL threshold",
        min_value=0,
        max_value=20,
        widget=forms.NumberInput({"placeholder": "Off"}),
        help_text="If set, the personal style chooses only where it differs from the plain model by more than this.",
    )

    def __init__(self, *args: Any, pieces: Sequence[Piece] = (), styles: Sequence[Style] = (), **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.required = False
        offered = {
            "piece": [("", "Nothing"), *((piece.pk, f"{piece.title} ({piece.key})") for piece in pieces)],
            "style": [("", "None"), *((style.pk, style.name) for style in styles)],
        }
        for name, listed in offered.items():
            menu = self.fields[name]
            assert isinstance(menu, forms.ChoiceField)
            menu.choices = listed
            menu.error_messages["invalid_choice"] = f"That {name} is no longer there."

    def clean_form(self) -> str:
        if (text := str(self.cleaned_data["form"])) not in ("", WHOLE_SONG):
            try:
                parse_form(text)
            except MusicError as error:
                raise forms.ValidationError(str(error)) from None
        return next((example for example in FORM_EXAMPLES if example.lower() == text.lower()), text)

    def brief(self, piece: Progression | None, habits: Habits | None) -> Brief:
        """What was set by hand counts for more than the words."""
        by_hand = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.data and name not in _NOT_SETTINGS and (value not in ("", None) or name in _MAY_BE_NONE)
        }
        said = read_words(self.cleaned_data["words"]).settings
        return Brief.filled(piece, habits, **{"seed": secrets.randbelow(RANDOM_SEEDS), **said, **by_hand})


def form_values(brief: Brief) -> dict[str, Any]:
    """There is no seed, so that generating again gives new takes."""
    values = asdict(brief)
    tonic, mode = values.pop("key").split()
    return values | {"tonic": tonic, "mode": mode, "tempo": brief.played_tempo, "seed": None}


def set_by_hand(brief: Brief, text: str, piece: Progression | None, habits: Habits | None) -> Settings:
    """The fewest settings that give this brief together with the words, the piece and the style."""
    said, wanted = read_words(text).settings, form_values(brief)
    by_hand = {name: value for name, value in wanted.items() if value is not None}
    # Those that imply others come first in the form, and so are the last to be tried without.
    for name in reversed(ComposeForm.base_fields):
        fewer = {other: value for other, value in by_hand.items() if other != name}
        if form_values(Brief.filled(piece, habits, **said | fewer)) == wanted:
            by_hand = fewer
    return by_hand


def read_words(text: str) -> words.Understanding:
    """What the words ask for, less whatever the form would refuse."""
    understood = words.understand(text)
    for phrase in list(understood.phrases):
        if allowed := next(filter(None, map(_allowed_instead, phrase.settings.items())), None):
            understood.problems.append(f"“{phrase.words}” is out of range: choose {allowed}.")
            understood.phrases.remove(phrase)
            for name in phrase.settings:
                understood.settings.pop(name, None)
    return understood


def _allowed_instead(setting: tuple[str, object]) -> str | None:
    name, value = setting
    field: Any = ComposeForm.base_fields[name]
    try:
        field.clean(value)
    except forms.ValidationError:
        if isinstance(field, forms.ChoiceField):
            return "one of " + ", ".join(choice for choice, _ in field.widget.choices)
        return None if isinstance(field, forms.BooleanField) else f"from {field.min_value} to {field.max_value}"
    return None
