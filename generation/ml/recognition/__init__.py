"""Finding the key, bars and chords of a performance. Only training and fitting need torch."""
