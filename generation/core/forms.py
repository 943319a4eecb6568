"""Fields and choices that the features share."""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

from django import forms

from generation.music.keys import KEYS, Key

# Byte order marks, zero-width spaces and direction overrides. Joiners stay, since scripts and emoji need them.
_UNSEEN = re.compile(r"[\ufeff\u200b\u2060\u202a-\u202e]")


def choices(values: Iterable[str], blank: str = "") -> list[tuple[str, str]]:
    return [("", blank)] * bool(blank) + [(value, value.capitalize()) for value in values]


def first_error(form: forms.Form) -> str:
    name, errors = next(iter(form.errors.items()))
    return f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])


def key_choices(*extra: Key | None) -> list[tuple[str, str]]:
    """The 24 keys, and any other spelling that is in use."""
    names = dict.fromkeys(str(key) for key in (*KEYS, *extra) if key)
    return [(name, name[0] + name[1:].replace("b", "♭").replace("#", "♯")) for name in names]


class LineField(forms.CharField):
    """Text that belongs on one line, whatever was pasted."""

    def to_python(self, value: Any) -> str:
        return " ".join(normalize("NFC", _UNSEEN.sub("", super().to_python(value) or "")).split())
