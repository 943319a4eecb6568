"""A session in the room, as it is saved or downloaded, and the forms of an assignment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms

from accounts.models import User
from generation.core.forms import LineField
from generation.core.sources import Source
from generation.library.models import TITLE_LENGTH
from generation.music.errors import MusicError
from generation.music.grooves import GROOVE_CHOICES
from generation.music.harte import parse_harte
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.usual_groove import usual_groove
from generation.practice.coach import KEY_COUNT
from generation.practice.models import Assignment, Mode
from generation.practice.presenters.replies import key_name
from generation.practice.records import FASTEST, SLOWEST
from generation.practice.services.passages import bars_asked, to_assign

SESSION_CHORDS, SESSION_NOTES = 5000, 30_000
TEMPO = 160.0  # A chord is a bar, which lasts a second and a half.


class SessionForm(forms.Form):
    chords = forms.CharField(max_length=80 * SESSION_CHORDS, error_messages={"required": "Play a chord first."})
    played = forms.RegexField(r"^[\d, ]*$", max_length=130 * SESSION_CHORDS, required=False)
    key = forms.CharField(max_length=40, required=False)
    title = forms.CharField(max_length=TITLE_LENGTH, required=False)

    def progression(self) -> Progression:
        """Raises MusicError with the first fault."""
        if not self.is_valid():
            raise MusicError(str(next(iter(self.errors.values()))[0]))
        labels = self.cleaned_data["chords"].split()
        if len(labels) > SESSION_CHORDS:
            raise MusicError(f"A session has at most {SESSION_CHORDS:,} chords.")
        played = Progression.of_chords(map(parse_harte, labels))
        if not played.chords:
            raise MusicError("Play a chord first.")
        key = Key.parse(self.cleaned_data["key"]) if self.cleaned_data["key"] else find_key(played.chords)
        return replace(played, key=key, tempo=TEMPO, title=self.cleaned_data["title"]).spelled()

    def voicings(self, count: int) -> list[list[int]] | None:
        """The notes of each chord as it was played: "48,64,67 43,62,71"."""
        words = self.cleaned_data["played"].split()
        if len(words) + self.cleaned_data["played"].count(",") > SESSION_NOTES:
            raise MusicError(f"A download has at most {SESSION_NOTES:,} notes. Save the session as a piece instead.")
        voicings = [sorted({int(note[:4]) for note in word.split(",") if note}) for word in words]
        if words and (
            len(words) != count or any(not notes or notes[-1] > 127 or len(notes) > 32 for notes in voicings)
        ):
            raise MusicError("Give each chord from 1 to 32 notes, each from 0 to 127.")
        return voicings or None


class AssignmentForm(forms.Form):
    title = LineField(max_length=TITLE_LENGTH, help_text="Your students see this, and not the name of your piece.")
    note = forms.CharField(label="A note to your students", max_length=2000, required=False)
    note.widget = forms.Textarea({"rows": 3})
    mode = forms.ChoiceField(label="Practise it as", choices=Mode.choices, widget=forms.RadioSelect)
    first = forms.CharField(label="From bar", widget=forms.NumberInput({"min": 1}))
    last = forms.CharField(label="To bar", widget=forms.NumberInput({"min": 1}))
    tempo = forms.IntegerField(min_value=SLOWEST, max_value=FASTEST)
    groove = forms.ChoiceField(label="Band", choices=GROOVE_CHOICES, required=False)
    tonics = forms.TypedMultipleChoiceField(
        label="Keys",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one key."},
    )

    def __init__(self, source: Source, asked: Mapping[str, Any], data: Mapping[str, Any] | None) -> None:
        whole = source.progression
        key = whole.key or find_key(whole.chords)
        home = (Key.parse(asked["tonic"]) if asked.get("tonic") else key).tonic.pitch_class
        first, last = bars_asked(source, asked)
        initial = {"mode": asked.get("mode", Mode.ALONG), "first": first, "last": last, "tonics": [home]}
        initial["tempo"] = asked.get("tempo", min(FASTEST, max(SLOWEST, round(whole.tempo))))
        initial["groove"] = asked.get("band") or (
            source.arrangement.groove if source.arrangement else usual_groove(whole)
        )
        super().__init__(data, initial=initial)
        self.source, self.home = source, key.tonic.pitch_class
        self.lap = [(home + 5 * turn) % KEY_COUNT for turn in range(KEY_COUNT)]
        self.fields["tonics"].choices = [(tonic, key_name(key, tonic).label) for tonic in self.lap]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if {"mode", "first", "last"} <= self.cleaned_data.keys():
            try:
                self.chosen = to_assign(
                    self.source, self.cleaned_data["mode"], *bars_asked(self.source, self.cleaned_data)
                )
            except MusicError as error:
                self.add_error("last", str(error))

    def assignment(self, teacher: User) -> Assignment:
        """Only the chords are shared: the melody and the piece's own title stay private."""
        given = self.cleaned_data
        progression = replace(self.chosen.progression.without_melody(), title=given["title"], tempo=given["tempo"])
        # The keys were named for the whole piece, and these bars may lie after a change of key.
        shift = self.chosen.exercise.key.tonic.pitch_class - self.home
        return Assignment(
            owner=teacher,
            progression_data=progression.to_dict(),
            first_bar=self.chosen.first,
            tonics=[(tonic + shift) % KEY_COUNT for tonic in self.lap if tonic in given["tonics"]],
            **{name: given[name] for name in ("title", "note", "mode", "tempo", "groove")},
        )


class AgreementForm(forms.Form):
    name = LineField(label="Your name, as the teacher will see it", max_length=150)
