"""The exception for bad musical input."""


class MusicError(ValueError):
    """Input that cannot be read. The message names the cause and is fit to show a user."""


def quoted(text: str, limit: int = 40) -> str:
    """A user's text as it stands in a message: on one line, and cut if long."""
    line = " ".join(text.split())
    return f"“{line[:limit]}…”" if len(line) > limit else f"“{line}”"
