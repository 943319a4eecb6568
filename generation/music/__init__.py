"""Music theory and music files. Imports neither Django nor torch."""
