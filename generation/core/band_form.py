"""The choice of instruments, and the mix."""

from dataclasses import replace
from typing import Any

from django import forms

from generation.music.arrangement import MAX_LEVEL, Arrangement
from generation.music.band.instruments import PARTS, SEATS

# The seats that `Arrangement` empties with a switch, and their switches.
_SWITCHES = {"bass_instrument": "bass", "kit": "drums"}


class BandForm(forms.Form):
    """The inputs of includes/band.html, and those that mixer.js draws. What is not posted stays as it was."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, seat in SEATS.items():
            choices = seat.choices + [("", "None")] * (name in _SWITCHES)
            self.fields[name] = forms.ChoiceField(label=seat.label, choices=choices, required=False)
        for part in PARTS:
            self.fields[f"level_{part}"] = forms.IntegerField(min_value=0, max_value=MAX_LEVEL, required=False)
            self.fields[f"hear_{part}"] = forms.BooleanField(required=False)

    @property
    def seats(self) -> list[forms.BoundField]:
        return [self[name] for name in SEATS]

    @staticmethod
    def initial_of(arrangement: Arrangement) -> dict[str, str]:
        """What each menu shows."""
        return {
            name: getattr(arrangement, name) if name not in _SWITCHES or getattr(arrangement, _SWITCHES[name]) else ""
            for name in SEATS
        }

    def apply(self, arrangement: Arrangement) -> Arrangement:
        changes: dict[str, Any] = {}
        for name, seat in SEATS.items():
            if self.add_prefix(name) in self.data:
                if self.cleaned_data[name] in seat.instruments:
                    changes[name] = self.cleaned_data[name]
                if name in _SWITCHES:
                    changes[_SWITCHES[name]] = bool(self.cleaned_data[name])
        levels, muted = dict(arrangement.levels), set(arrangement.muted)
        for part in PARTS:
            if (level := self.cleaned_data[f"level_{part}"]) is not None:
                levels[part] = level
                muted = muted - {part} if self.cleaned_data[f"hear_{part}"] else muted | {part}
        return replace(
            arrangement,
            **changes,
            levels=tuple((part, levels[part]) for part in PARTS if levels.get(part, 100) != 100),
            muted=tuple(part for part in PARTS if part in muted),
        )
