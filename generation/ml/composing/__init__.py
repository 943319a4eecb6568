"""The model proposes, palette and pacing bound it, the critic chooses. `takes` and `alternatives` are the ways in."""
