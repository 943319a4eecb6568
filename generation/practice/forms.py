"""A practice session, as the room posts it to be saved or downloaded."""

from dataclasses import replace

from django import forms

from generation.library.models import TITLE_LENGTH
from generation.music.errors import MusicError
from generation.music.harte import parse_harte
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.progression import Progression

SESSION_CHORDS = 5000
TEMPO = 160.0  # A chord is a bar, which lasts a second and a half.


class SessionForm(forms.Form):
    chords = forms.CharField(max_length=80 * SESSION_CHORDS, error_messages={"required": "Play a chord first."})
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
