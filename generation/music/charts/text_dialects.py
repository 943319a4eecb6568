"""The ways of naming chords that only a whole sheet can show: Do Re Mi, German, Nashville numbers and Brazilian."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from generation.music.charts.text_tokens import Kind, is_chord, is_chords, tokenize

_SYLLABLES = {"do": "C", "ut": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}
_ACCENTS = str.maketrans("óéáÓÉÁ", "oeaOEA")
SYLLABLE = r"(?i:d[oó]|ut|r[eé]|mi|f[aá]|sol|l[aá]|si)"
_SOLFEGE = re.compile(rf"(?:^|(?<=/)){SYLLABLE}(?!o|mi\b|j)")
_ONE_SYLLABLE = re.compile(rf"(?i)({SYLLABLE})(?:\W{{1,2}}\1)++\W*")  # "La la la" is sung in any language
_GERMAN_NOTE = re.compile(
    r"(?:^|(?<=/))(?:(?P<flat>[AaEe])s(?!us)|(?P<letter>[A-Ha-h])(?P<sign>is|es|[b#♭♯])?)(?P<mode>-?(?:[Dd]ur|[Mm]oll))?"
)
_GERMAN_CHORD = re.compile(r"H(?:m|maj|dim|sus|add)?[\d/].*|Hm?|h7?|[A-G].*/[Hh]|[CDFGcdfg]is(?:m?\d*)")
_LANGUAGES_WITH_H = re.compile(
    r"(?i)[äöüßåøłąężśćńźřěůőа-я]|\b(?:tonart|strophe|kapo\w*|[a-h]\w{0,2}-(?:dur|moll)|und|ich|nicht|der|key\W+h)\b"
)
_NUMBER = re.compile(r"(?!(?:[34]/4|2/2|\d/8|[1-9][.)x×])$)([b#♭♯]?)([1-7])(m(?!aj)|-)?(.*)")
_ROMANS = ("I", "II", "III", "IV", "V", "VI", "VII")
_BRAZILIAN = re.compile(r"(?im)^tom ?:|\b(?:refrão|primeira parte|capotraste)\b")
_PORTUGUESE = re.compile(r"(?i)ão\b|õe|\bvocê")
_WORD = re.compile(r"(?<![x×] )(?:(?<![^\s|\[(,:])|(?<=\w-))[^\s|\[\](,:](?:\([^\s()]*\)|[^\s|\[\](),:-]|-(?!\w))*")
_BRACKETED = re.compile(r"\[([^\[\]]{1,40})\]")
_PHRASE = re.compile(r"(?![A-Z]{2})(?:[^\s\d\[|/]++ ?)++")
MOST_WEIGHED = 300  # of a sheet's lines


class Dialect(NamedTuple):
    """`rename` gives a chord's usual name, and any other word as it is."""

    rename: Callable[[str], str] = str
    note: str = ""

    def respell(self, text: str) -> str:
        """In a phrase such as "Si tú" or "Es geht", a word that could name a chord stays a word."""
        if not self.note:
            return text
        respelled = _WORD.sub(lambda word: self.rename(word[0]), text)
        if respelled == text or not _PHRASE.fullmatch(text):
            return respelled
        words = sum(token.kind is Kind.WORD for token in tokenize(respelled))
        return text if 2 * words >= len(text.split()) else respelled


def find_dialect(whole: str, lines: Sequence[str]) -> Dialect:
    """`lines` are those that may hold chords, without their labels."""
    runs = [" ".join(_BRACKETED.findall(line)) or line for line in lines[:MOST_WEIGHED]]
    usual = _chords_under(Dialect(), runs)
    lettered = [chord for chord in usual if chord[0] in "ABCDEFG" and not _SOLFEGE.match(chord)]
    unsung = [run for run in runs if not _ONE_SYLLABLE.fullmatch(run)]
    for rename in (_from_solfege, _from_lower_solfege):
        solfege = Dialect(rename, "The chords are named Do, Re, Mi, and Do is read as C.")
        found = _chords_under(solfege, unsung)
        roots = {chord[0] for chord in found}
        if len(found) > max(2 * len(lettered), len(_chords_under(Dialect(), unsung))) and len(roots) >= (
            2 if rename is _from_solfege else 3
        ):
            return solfege
    numbers = Dialect(_from_number, "The chords are Nashville numbers, counted from the key.")
    if not lettered and sum("/" not in chord for chord in _chords_under(numbers, runs)) > len(usual) + 1:
        return numbers
    if german := _german(whole, runs):
        return german
    if _is_brazilian(whole) and any(_from_brazilian(chord) != chord for chord in usual):
        return Dialect(_from_brazilian, "The sheet is Brazilian, so C7+ is read as Cmaj7, and C9 as Cadd9.")
    return Dialect()


def is_chords_in_any_dialect(text: str) -> bool:
    renames = (str, _from_solfege, lambda word: _from_german(word, "B"))
    return any(is_chords(Dialect(rename, "trial").respell(text)) for rename in renames)


def key_name(text: str) -> str:
    """A key as a header in another language gives it, in English: "La menor" and "a-Moll" are "A minor"."""
    text = re.sub(r"(?i)[ -]?\b(?:m[ei]nor|minore|mineur|moll)\b", " minor", text)
    text = re.sub(r"(?i)[ -]?\b(?:ma[iy]or|maggiore|majeur|dur)\b", " major", text)
    text = re.sub(r"(?i) b[eé]mol(?:le)?\b", "b", re.sub(r"(?i) (?:sostenido|sustenido|diesis|dièse)", "#", text))
    tonic, space, rest = text.partition(" ")
    if re.match(r"[Hh]|[A-Ga-g](?:is|es)|[AEae]s", tonic):
        return _from_german(tonic.capitalize(), "B") + space + rest
    return _from_lower_solfege(tonic) + space + rest


def _chords_under(dialect: Dialect, runs: Sequence[str]) -> list[str]:
    """The chords of the lines that hold nothing else."""
    chords = []
    for tokens in (tokenize(dialect.respell(run)) for run in runs):
        if not any(token.kind is Kind.WORD for token in tokens):
            chords += [token.text for token in tokens if token.kind in (Kind.CHORD, Kind.CHORD_OR_WORD)]
    return chords


def _if_chord(renamed: str, word: str) -> str:
    return renamed if is_chord(renamed.rstrip("*.↓↑")) else word


def _from_lower_solfege(word: str) -> str:
    renamed = _SOLFEGE.sub(lambda found: _SYLLABLES[found[0].translate(_ACCENTS).lower()], word)
    return _if_chord(re.sub(r"7\+", "maj7", renamed), word) if _SOLFEGE.match(word) else word


def _from_solfege(word: str) -> str:
    """Where chords have capitals, "la" and "mi" are words."""
    return word if word.isalpha() and word.islower() and len(word) < 4 else _from_lower_solfege(word)


def _from_number(word: str) -> str:
    found = _NUMBER.fullmatch(word)
    if not found:
        return word
    roman = _ROMANS[int(found[2]) - 1]
    return _if_chord(found[1] + (roman.lower() if found[3] else roman) + found[4], word)


def _is_brazilian(whole: str) -> bool:
    """A jazz chart may have a Portuguese title, or spell a chord with 7M, and still mean a dominant by C9."""
    return bool(_BRAZILIAN.search(whole)) or len(_PORTUGUESE.findall(whole)) + ("7M" in whole) > 1


def _from_brazilian(word: str) -> str:
    return re.sub(r"^([A-G][b#]?m?)7\+(?!\d)", r"\1maj7", re.sub(r"^([A-G][b#]?m?)9(?=$|/[A-G])", r"\1add9", word))


def _german(whole: str, runs: Sequence[str]) -> Dialect | None:
    """One H may be a slip of the finger, unless the words are in a language that has it or it leads to E.

    In such a language, small letters beside capitals show it too.
    """
    is_language = bool(_LANGUAGES_WITH_H.search(whole))
    if not is_language and not any(_GERMAN_CHORD.fullmatch(word) for run in runs for word in _WORD.findall(run)):
        return None
    trial = Dialect(lambda word: _from_german(word, "B"), "trial")
    words = [word for run in runs if _chords_under(trial, [run]) for word in _WORD.findall(run)]
    places = [place for place, word in enumerate(words) if _GERMAN_CHORD.fullmatch(word)]
    small = sum(bool(re.fullmatch("[a-g]7?", word)) for word in words)
    has_both_cases = small > 1 and any(re.fullmatch("[A-G]7?", word) for word in words)
    leads_to_e = any("".join(words[place + 1 : place + 2]).startswith(("E", "e")) for place in places)
    if not (len(places) > 1 or leads_to_e or (is_language and (places or has_both_cases))):
        return None
    if any(word.startswith(("Bb", "B♭")) for word in words):
        return trial._replace(note="H is read as B.")
    note = "The chords have German names: H is read as B, B as Bb, and a small letter as minor."
    return Dialect(lambda word: _from_german(word, "Bb"), note)


def _from_german(word: str, name_of_b: str) -> str:
    def note(found: re.Match[str]) -> str:
        letter = found["flat"] or found["letter"]
        sign = "b" if found["flat"] else {"is": "#", "es": "b"}.get(found["sign"], found["sign"] or "")
        name = {"H": "B", "B": "B" if sign else name_of_b}.get(letter.upper(), letter.upper()) + sign
        is_small = letter.islower() and not found.start() and not word[found.end() :].startswith("m")
        return name + "m" * ("oll" in found["mode"] if found["mode"] else is_small)

    return _if_chord(_GERMAN_NOTE.sub(note, word), word)
