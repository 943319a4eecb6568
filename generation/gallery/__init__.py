"""Sharing styles and progressions, finding them, and moderation."""
