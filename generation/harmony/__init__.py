"""New chords for a piece: under its melody, or in place of its own."""
