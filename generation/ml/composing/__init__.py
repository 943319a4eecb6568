"""Writing takes. The model proposes; the palette and the pacing bound it; the critic chooses. `takes` is the way in."""
