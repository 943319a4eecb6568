"""Reads a request in plain words, such as "8 bars, high energy, fairly complex, D major", into composer settings."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .briefs import IMPLIED
from .errors import MusicError, quoted
from .keys import Key
from .progression import Meter
from .prompts import GENRES, GROOVES, MOODS
from .symbols import plain_signs

MAX_LENGTH = 500

Value = str | int | bool
Settings = dict[str, Value]

_UNITS = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = dict(zip(f"{_UNITS} {_TENS}".split(), [*range(1, 20), *range(20, 100, 10)], strict=True))
_NUMBER = rf"(\d+(?:[.,]\d+)*|(?:[a-z]+ty[ -])?(?:{'|'.join(sorted(_NUMBERS, key=len, reverse=True))}))"
_TONIC = r"[a-g](?:[b#]|[ -]?(?:flat|sharp))?"
_IS = r"(?: ?[:=] ?| of | is | )"
_LEVELS = {
    "low": "low(?:er)?|little|less|no|minimal",
    "medium": "medium|mid|moderate|average|some",
    "high": "high(?:er)?|hi|more|lots of|a lot of|full|max(?:imum)?",
}
_NOT = r"(?:not|no|never|nothing|without|non|avoid|less)(?:[ -](?:too|very|so|that|any|an?))?"
_SOMEWHAT = r"(?:moderately|slightly|somewhat|mildly|a (?:little )?bit|a little)"
_VERY = r"(?:very|fairly|quite|really|pretty|rather|more|super|extremely|highly)"
_ADJECTIVES = {
    ("energy", "low"): "calm|quiet|gentle|soft|mellow|chill(?:ed)?|laid[ -]?back|sparse|sleepy",
    ("energy", "high"): "energetic|driving|lively|upbeat|busy|intense|powerful|bright|pumping",
    ("complexity", "low"): "simple|plain|basic|easy|diatonic|triads?|triadic",
    ("complexity", "high"): "complex|complicated|rich|lush|sophisticated|colou?rful|extended|extensions|tensions",
}
# Other words for a choice. Each choice is also understood by its own name.
_SYNONYMS: Mapping[str, Mapping[str, str]] = {
    "genre": {
        "jazz": "jazzy|be-?bop",
        "pop": "poppy",
        "rock": "indie|punk",
        "soul": "neo[ -]?soul|soulful|r ?& ?b|rnb|gospel|funky?|motown",
        "latin": "brazilian",
        "blues": "bluesy",
        "folk": "folky|celtic",
        "classical": "baroque|chorale",
    },
    "mood": {
        "joyful": "happy|cheerful|sunny",
        "sad": "melancholy|melancholic|mournful",
        "hopeful": "uplifting|optimistic",
        "triumphant": "epic|heroic",
        "mysterious": "dreamy|eerie",
        "nostalgic": "wistful|bittersweet",
        "dark": "moody|gloomy",
    },
    "groove": {
        "sustained": "pads?|held chords|block chords|ambient",
        "hip-hop": "hip ?hop|lo-?fi|boom[ -]?bap|trap",
        "swing": "swung|swinging|shuffle",
        "bossa": "bossa[ -]?nova|samba",
        "arpeggio": "arpeggios|arpeggiated|arps?|broken chords",
    },
}
_FIXED: tuple[tuple[str, Settings], ...] = (
    ("(?:(?:major|minor|dominant) )?(?:sevenths?|7ths?)", {"complexity": "medium"}),
    ("unresolved|open[ -]end(?:ed|ing)|ends? open|(?:ending:? )?open", {"ending": "open"}),
    ("resolv(?:e[sd]?|ing)|resolution|end(?:s|ing)? on the tonic", {"ending": "resolve"}),
    ("loop(?:s|ed|ing|able)?|turnaround|vamp", {"ending": "loop"}),
    ("adventurous|surprising|unusual|experimental|weird|bold", {"adventure": 85}),
    ("safe|predictable|conventional|familiar", {"adventure": 20}),
    ("common time|in four", {"meter": "4/4"}),
    ("in three", {"meter": "3/4"}),
    ("major", {"mode": "major"}),
    ("minor", {"mode": "minor"}),
)
_PACES = {"slow(?:ly)?|ballad": 68, "mid[ -]?tempo|medium tempo": 104, "fast|quick|up[ -]?tempo": 148}
_FILLER = (
    "a an and or but the in of on at to with for it its that is i me my we want would like need please give make write "
    "generate create compose something some chord chords progression song piece tune music key feel groove mood style "
    "genre vibe time meter tempo ending long very fairly quite really"
)


class Phrase(NamedTuple):
    words: str
    settings: Settings


@dataclass
class Understanding:
    """`settings` is named as the composer's form is. Nothing typed is dropped: it is a phrase, a problem or ignored."""

    settings: Settings = field(default_factory=dict)
    phrases: list[Phrase] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str]], Settings]


def understand(text: str) -> Understanding:
    """understand("a slow waltz in F minor").settings["meter"] == "3/4" """
    if len(text) > MAX_LENGTH:
        raise MusicError(f"Describe it in at most {MAX_LENGTH} characters.")
    rest = " ".join(plain_signs(re.sub("([¼-¾])", r" \1", text)).replace("_", " ").split())
    found: list[tuple[int, Phrase]] = []
    result = Understanding()
    for pattern, read in _RULES:
        for match in list(pattern.finditer(rest)):
            try:
                found.append((match.start(), Phrase(match[0], read(match))))
            except MusicError as error:
                result.problems.append(str(error))
            rest = rest[: match.start()] + "," * len(match[0]) + rest[match.end() :]
    for _, phrase in sorted(found, key=lambda item: item[0]):
        _take(phrase, result)
    for _, settings in result.phrases:
        for implied in [IMPLIED.get(setting, {}) for setting in settings.items()]:
            open_settings = {name: value for name, value in implied.items() if name not in result.settings}
            settings |= open_settings
            result.settings |= open_settings
    result.ignored += [word for word in re.findall(r"\w[\w#'/-]*", rest) if word.lower() not in _FILLER.split()]
    return result


def _take(phrase: Phrase, result: Understanding) -> None:
    for earlier in result.phrases:
        if any(earlier.settings.get(name, value) != value for name, value in phrase.settings.items()):
            result.problems.append(f"{quoted(phrase.words)} disagrees with {quoted(earlier.words)}, which was kept.")
            return
    if phrase.settings:
        result.phrases.append(phrase)
        result.settings |= phrase.settings
    else:
        result.ignored.append(phrase.words)


def _number(text: str) -> int:
    if text[0].isdigit():
        if not re.fullmatch(r"\d{1,18}(?:[.,]0{1,2})?", text):
            raise MusicError(f"{quoted(text)} is not a whole number.")
        return int(re.split("[.,]", text)[0])
    return sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", text.lower()))


def _key(text: str) -> Settings:
    key = Key.parse(re.sub("^(.)B", r"\1b", text))
    return {"tonic": str(key.tonic), "mode": key.mode}


def _rule(pattern: str, read: Callable[[re.Match[str]], Settings] | Settings) -> _Rule:
    whole_words = re.compile(rf"(?<![\w#/])(?:{pattern})(?![\w#/])", re.IGNORECASE)
    return _Rule(whole_words, read if callable(read) else lambda _: dict(read))


def _counted(name: str, pattern: str) -> _Rule:
    return _rule(pattern.replace("N", _NUMBER), lambda match: {name: _number(match[1])})


def _choice_words(name: str, choices: tuple[str, ...]) -> Iterator[tuple[str, Settings]]:
    for choice in choices:
        yield "|".join(filter(None, (_SYNONYMS[name].get(choice), choice))), {name: choice}


def _rules() -> Iterator[_Rule]:
    """Longer phrases come before the words in them, since each match uses its words up."""
    yield _rule(r"(\d+ ?/ ?\d+)", lambda match: {"meter": str(Meter.parse(match[1]))})
    for name, label in (("measures", "bars|measures|length"), ("tempo", "tempo|bpm"), ("takes", "takes")):
        yield _counted(name, rf"(?:{label}) ?[:=] ?N(?: ?bpm| bars)?")
    yield _counted("measures", "N[ -]?(?:bars?|measures?)")
    yield _counted("tempo", "N[ -]?(?:bpm|beats per minute)")
    yield _counted("tempo", rf"(?:tempo|bpm|at){_IS}N")
    yield _counted("takes", "N (?:takes?|ideas?|options?|versions?)")
    yield _counted("seed", rf"seed{_IS}N")

    yield _rule(r"(?-i:a) (major|minor) (?:key|scale|mode)", lambda match: {"mode": match[1].lower()})
    yield _rule(rf"({_TONIC}[ -]?(?:major|minor|maj|min))(?! (?:sevenths?|7))", lambda match: _key(match[1]))
    yield _rule(r"(?-i:[A-G][b#]?m|[b-g][b#]?m)", lambda match: _key(match[0]))
    # "In a" is far more often an article than the key of A.
    tonic = rf"(?:in|key{_IS}) ?(?!(?-i:a) (?!flat|sharp)\w)({_TONIC})"
    yield _rule(tonic, lambda match: {"tonic": _key(match[1])["tonic"]})

    for track in ("bass", "drums"):
        yield _rule(rf"{_NOT} (?:(?:bass|drums) (?:or|and) )?{track}(?! (?:or|and) (?:bass|drums))", _without_tracks)
    yield _rule("bass(?: ?line)?", {"bass": True})
    yield _rule("drums?|percussion", {"drums": True})

    for name in ("energy", "complexity"):
        yield _rule(rf"{_NOT} (?:much|{_LEVELS['high']})[ -]{name}", {name: "low"})
        for level, words in _LEVELS.items():
            yield _rule(rf"(?:{_VERY} )?(?:{words})[ -]{name}", {name: level})
        for level, words in _LEVELS.items():
            yield _rule(rf"{name}{_IS}(?:{words})", {name: level})
    for (name, level), words in _ADJECTIVES.items():
        yield _rule(rf"{_NOT}[ -](?:{words})", {name: "low" if level == "high" else "medium"})
        yield _rule(rf"{_SOMEWHAT} (?:{words})", {name: "medium"})
        yield _rule(rf"(?:{_VERY} )?(?:{words})", {name: level})

    grooves = list(_choice_words("groove", GROOVES))
    named = [*_FIXED, *_choice_words("genre", GENRES), *_choice_words("mood", MOODS), *grooves]
    named += [(words, {"tempo": tempo}) for words, tempo in _PACES.items()]
    # "Not jazz" asks for nothing that the form can say, and above all not for jazz.
    yield _rule(rf"{_NOT}[ -](?:{'|'.join(words for words, _ in named)})", {})
    for words, settings in grooves:
        yield _rule(rf"(?:{words}) (?:groove|feel|rhythm|beat)|groove ?[:=] ?(?:{words})", settings)
    for words, settings in named:
        yield _rule(words, settings)


def _without_tracks(match: re.Match[str]) -> Settings:
    return {track: False for track in ("bass", "drums") if track in match[0].lower()}


_RULES = tuple(_rules())
