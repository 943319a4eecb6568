"""Chords under a melody: a network that hears the tune, and a search that joins it to the chord model."""
