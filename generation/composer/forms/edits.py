"""The edits of a take: one small form for each, which checks its values and applies them."""

from dataclasses import replace
from typing import Any

from django import forms

from generation.core.band_form import BandForm
from generation.core.forms import choices, first_error
from generation.library.models import TITLE_LENGTH
from generation.music.arrangement import default_band
from generation.music.band.instruments import SEATS
from generation.music.briefs import TEMPOS
from generation.music.charts import TYPED, interpret_chart
from generation.music.drafts import SHORTEST_CHORD, Draft
from generation.music.errors import MusicError
from generation.music.grooves import GROOVE_CHOICES
from generation.music.numerals import read_chord
from generation.music.prompts import LEVELS
from generation.music.repeats import reaching_repeats
from generation.music.symbols import ambiguity


class TakeEdit(forms.Form):
    # How anything ambiguous was read.
    notices: tuple[str, ...] = ()
    # New bars, whose chords are still to be written.
    blank: frozenset[int] = frozenset()
    genre = ""  # of the composition

    def __init__(self, data: Any, draft: Draft) -> None:
        super().__init__(data)
        self.draft = draft

    def apply(self, **values: Any) -> Draft:
        raise NotImplementedError

    def edited(self) -> Draft:
        return self.apply(**self.cleaned_data)


class ChordEdit(TakeEdit):
    index = forms.IntegerField(label="Chord", min_value=0)

    def clean_index(self) -> int:
        if (index := int(self.cleaned_data["index"])) >= len(self.draft.progression.spans):
            raise forms.ValidationError("There is no such chord.")
        return index

    def edited(self) -> Draft:
        return reaching_repeats(self.draft, super().edited())


class TypeOver(ChordEdit):
    text = forms.CharField(label="Chord", max_length=200)

    def apply(self, **values: Any) -> Draft:
        music = self.draft.progression
        text, key = values["text"], music.key_at(music.starts[values["index"]])
        try:
            chords = [read_chord(text, key)]
            self.notices = tuple(filter(None, [ambiguity(text)]))
        except MusicError:
            typed, self.notices = interpret_chart(text, key, TYPED)
            chords = [span.chord for span in typed.spans]
        return self.draft.with_chords(values["index"], chords)


class Resize(ChordEdit):
    beats = forms.FloatField(label="Length", min_value=SHORTEST_CHORD, step_size=SHORTEST_CHORD)

    def apply(self, **values: Any) -> Draft:
        return self.draft.with_length(values["index"], values["beats"])


class Remove(ChordEdit):
    def apply(self, **values: Any) -> Draft:
        return self.draft.without_chord(values["index"])


class Revoice(ChordEdit):
    top = forms.IntegerField(label="Top note", required=False)

    def apply(self, **values: Any) -> Draft:
        return self.draft.with_top(values["index"], values["top"])


class Lock(TakeEdit):
    """Locks or frees the bars from `first` to `last`, counted from 0."""

    first = forms.IntegerField(min_value=0)
    last = forms.IntegerField(min_value=0)
    locked = forms.BooleanField(required=False)

    def apply(self, **values: Any) -> Draft:
        bars = set(range(self.draft.bar_count)[values["first"] : values["last"] + 1])
        return replace(self.draft, locked=self.draft.locked | bars if values["locked"] else self.draft.locked - bars)


class Transpose(TakeEdit):
    semitones = forms.IntegerField(min_value=-11, max_value=11)

    def apply(self, **values: Any) -> Draft:
        return self.draft.transposed(values["semitones"])


class TakeSettings(forms.Form):
    title = forms.CharField(max_length=TITLE_LENGTH)
    tempo = forms.FloatField(min_value=TEMPOS[0], max_value=TEMPOS[1])
    groove = forms.ChoiceField(choices=GROOVE_CHOICES)
    energy = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)
    complexity = forms.ChoiceField(choices=choices(LEVELS), widget=forms.RadioSelect)


class Rearrange(TakeEdit, TakeSettings):
    """Changes the settings that are sent, and leaves the others."""

    def __init__(self, data: Any, draft: Draft) -> None:
        super().__init__(data, draft)
        self.fields = {name: field for name, field in self.fields.items() if name in data}

    def apply(self, **values: Any) -> Draft:
        draft = self.draft.with_energy(values.pop("energy")) if "energy" in values else self.draft
        written = {name: values.pop(name) for name in ("title", "tempo") if name in values}
        band = replace(draft.arrangement, **values)
        if band.groove != draft.arrangement.groove:
            # A groove brings its own players, to the seats that the member has not filled differently.
            old, new = (default_band(self.genre, each.groove) for each in (draft.arrangement, band))
            band = replace(
                band, **{seat: getattr(new, seat) for seat in SEATS if getattr(band, seat) == getattr(old, seat)}
            )
        return replace(draft, progression=replace(draft.progression, **written), arrangement=band)


class Reseat(TakeEdit):
    """The band's instruments, levels and mutes."""

    def apply(self, **values: Any) -> Draft:
        if not (band := BandForm(self.data)).is_valid():
            raise MusicError(first_error(band))
        return replace(self.draft, arrangement=band.apply(self.draft.arrangement))


EDITS: dict[str, type[TakeEdit]] = {
    "type": TypeOver,
    "resize": Resize,
    "remove": Remove,
    "revoice": Revoice,
    "lock": Lock,
    "transpose": Transpose,
    "rearrange": Rearrange,
    "reseat": Reseat,
}
