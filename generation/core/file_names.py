UNSAFE = str.maketrans(dict.fromkeys([*map(chr, range(32)), *'\x7f/\\:*?"<>|'], " "))


def safe_file_name(text: str) -> str:
    """Anything a member typed, as one name that every system can save."""
    return " ".join(text.translate(UNSAFE).split())
