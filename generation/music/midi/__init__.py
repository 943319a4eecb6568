"""Reading MIDI files: bytes to events, events to notes, and notes to a grid of beats."""
