"""A member's pieces: adding, reading, correcting and finding them."""
