"""Reads a request in plain words, such as "8 bars, high energy, fairly complex, D major", into composer settings."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .characters import GENRES, MOODS
from .errors import MusicError, quoted
from .grooves import GROOVES
from .keys import MODES, Key
from .progression import Meter
from .song_forms import SECTION_WORDS, WHOLE_SONG, parse_form, without_list_marks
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
_NOT = (
    r"(?:(?:do ?n['’]?t|do not|never|not) (?:really )?(?:want|need|like|add|use|include|put in|give me|make it|have)"
    r"(?: it(?: to be)?)?|no need for|leave out|take out|get rid of|hold the|lose the|drop the|skip|minus|sans"
    r"|not|no|never|nothing|without|non|avoid|less)(?:[ -](?:too|very|so|that|any|an?|the))?"
)
_MODE = "|".join(MODES)
_PART = (
    rf"(?:\d+[ -]?bars? (?:of )?)?(?:{SECTION_WORDS})(?: [1-3](?![\w/]|[ -]?bars?| takes?))?"
    r"(?: ?[:=] ?\d+(?: bars?)?| \(\d+(?: bars?)?\)| \d+[ -]?bars?| (?:4|8|12|16|24|32)(?![\d/]| ?bpm| takes?))?"
    r"(?: ?[x×] ?\d+| twice)?"
)
_THEN = r"(?: ?(?:[,;>→|/+&]|->) ?| [-–—] | )(?:(?:and|then|an?|the) )*"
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
        "soul": "neo[ -]?soul|soulful|r ?& ?b|rnb|motown",
        "hip-hop": "hip ?hop|lo-?fi|boom[ -]?bap|rap",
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
        "hip-hop": "hip ?hop|lo-?fi|boom[ -]?bap",
        "trap": "drill",
        "funk": "funky",
        "swing": "swung|swinging",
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
)
_PACES = {"slow(?:ly)?": 68, "mid[ -]?tempo|medium tempo": 104, "fast|quick|up[ -]?tempo": 148}
_FILLER = (
    "a an and or but the in of on at to with for it its that is i me my we want would like need please give make write "
    "generate create compose something some chord chords progression song piece tune music key feel groove mood style "
    "genre vibe time meter tempo ending long very fairly quite really form structure beat then can have just"
)


class Phrase(NamedTuple):
    words: str
    settings: Settings


class _Found(NamedTuple):
    vague: bool
    start: int
    phrase: Phrase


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
    # Such as "slow", which gives way to "60 bpm" without complaint.
    vague: bool = False


def understand(text: str) -> Understanding:
    """Only what the words say: `Brief.filled` adds what that implies.

    >>> understand("a slow waltz in F minor").settings
    {'groove': 'waltz', 'tonic': 'F', 'mode': 'minor', 'tempo': 68}
    """
    if len(text) > MAX_LENGTH:
        raise MusicError(f"Describe it in at most {MAX_LENGTH} characters.")
    rest = " ".join(plain_signs(re.sub("([¼-¾])", r" \1", without_list_marks(text))).replace("_", " ").split())
    found: list[_Found] = []
    result = Understanding()
    for pattern, read, vague in _RULES:
        for match in list(pattern.finditer(rest)):
            try:
                found.append(_Found(vague, match.start(), Phrase(match[0], read(match))))
            except MusicError as error:
                result.problems.append(str(error))
            rest = rest[: match.start()] + "," * len(match[0]) + rest[match.end() :]
    for vague, _, phrase in sorted(found, key=lambda each: each[:2]):
        if not (vague and phrase.settings.keys() & result.settings.keys()):
            _take(phrase, result)
        elif "tonic" in phrase.settings:
            result.ignored.append(phrase.words)
    if result.settings.get("form", WHOLE_SONG) != WHOLE_SONG and "measures" in result.settings:
        _settle_length(result)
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


def _settle_length(result: Understanding) -> None:
    """A lone section takes the number of bars. A form of several has its own."""
    parts, bars = parse_form(str(result.settings["form"])), result.settings.pop("measures")
    if len(parts) == 1:
        result.settings["form"] = f"{parts[0].name}:{bars}"
    elif bars != sum(part.bars for part in parts):
        result.problems.append(f"The form sets the length, so {bars} bars was not used. Write lengths like “verse:16”.")
        result.phrases = [phrase for phrase in result.phrases if "measures" not in phrase.settings]


def _form(text: str) -> Settings:
    if text.lower() == "solo":
        return {}
    named = re.sub(SECTION_WORDS, lambda match: match[0].capitalize(), text.lower())
    parse_form(named)
    return {"form": named}


def _number(text: str) -> int:
    if text[0].isdigit():
        if not re.fullmatch(r"\d{1,18}(?:[.,]0{1,2})?", text):
            raise MusicError(f"{quoted(text)} is not a whole number.")
        return int(re.split("[.,]", text)[0])
    return sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", text.lower()))


def _key(text: str) -> Settings:
    key = Key.parse(re.sub("^(.)B", r"\1b", text))
    return {"tonic": str(key.tonic), "mode": key.mode}


def _rule(pattern: str, read: Callable[[re.Match[str]], Settings] | Settings, vague: bool = False) -> _Rule:
    whole_words = re.compile(rf"(?<![\w#/])(?:{pattern})(?![\w#/])", re.IGNORECASE)
    return _Rule(whole_words, read if callable(read) else lambda _: dict(read), vague)


def _counted(name: str, pattern: str) -> _Rule:
    return _rule(pattern.replace("N", _NUMBER), lambda match: {name: _number(match[1])})


def _choice_words(name: str, choices: Iterable[str]) -> Iterator[tuple[str, Settings]]:
    for choice in choices:
        yield "|".join(filter(None, (_SYNONYMS[name].get(choice), choice))), {name: choice}


def _rules() -> Iterator[_Rule]:
    """Longer phrases come before the words in them, since each match uses its words up."""
    yield _rule(r"(\d+ ?/ ?\d+)", lambda match: {"meter": str(Meter.parse(match[1]))})
    yield _rule(rf"{_NOT} (?:{SECTION_WORDS})", {})
    yield _rule(rf"songs? with an? (?:{SECTION_WORDS})(?!{_THEN}{_PART})", {"form": WHOLE_SONG})
    yield _rule(r"verse[-/]chorus(?:[-/]bridge)?(?![-/])", lambda match: {"form": match[0].lower().replace("/", "-")})
    yield _rule(
        rf"(?:{SECTION_WORDS})(?:-(?:{SECTION_WORDS}))+",
        lambda match: _form(re.sub("(?i)(?<!pre)(?<!post)(?<!middle)-", " ", match[0])),
    )
    yield _rule(rf"{_PART}(?:{_THEN}{_PART})*", lambda match: _form(match[0]))
    yield _rule("b[ -](?:section|part)", {"form": "Bridge"})
    yield _rule(r"(?-i:A[A-D]{2,7})|aaba|abac|aabb|abab", lambda match: {"form": match[0].upper()})
    yield _rule(r"(?:12|twelve)[ -]?bar (?:blues )?form|(?:12|twelve)-bar(?=$|[,.;]| in )", {"form": "twelve-bar"})
    yield _rule(
        r"(?<!my )(?<!this )(?<!our )(?:(?:whole|full|complete|entire) )?song", {"form": WHOLE_SONG}, vague=True
    )
    for name, label in (("measures", "bars|measures|length"), ("tempo", "tempo|bpm"), ("takes", "takes")):
        yield _counted(name, rf"(?:{label}) ?[:=] ?N(?: ?bpm| bars)?")
    yield _counted("measures", "N[ -]?(?:bars?|measures?)")
    yield _counted("tempo", "N[ -]?(?:bpm|beats per minute)")
    yield _counted("tempo", rf"(?:tempo|bpm|at){_IS}N")
    yield _counted("takes", "N (?:takes?|ideas?|options?|versions?)")
    yield _counted("seed", rf"seed{_IS}N")

    yield _rule(
        rf"(?-i:a) ({_MODE}) (?:key|scale|mode)|(?<!in )(?-i:a) (dorian|mixolydian)",
        lambda match: {"mode": (match[1] or match[2]).lower()},
    )
    yield _rule(rf"({_TONIC}[ -]?(?:{_MODE}|maj|min))(?! (?:sevenths?|7))", lambda match: _key(match[1]))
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
    modes: list[tuple[str, Settings]] = [(mode, {"mode": mode}) for mode in MODES]
    named = [*_FIXED, *modes, *_choice_words("genre", GENRES), *_choice_words("mood", MOODS), *grooves]
    paces: list[tuple[str, Settings]] = [(words, {"tempo": tempo}) for words, tempo in _PACES.items()]
    # "Not jazz" asks for nothing that the form can say, and above all not for jazz.
    yield _rule(rf"{_NOT}[ -](?:{'|'.join(words for words, _ in [*named, *paces])})", {})
    for words, settings in grooves:
        yield _rule(rf"(?:{words}) (?:groove|feel|rhythm|beat)|groove ?[:=] ?(?:{words})", settings)
    for words, settings in named:
        yield _rule(words, settings)
    for words, settings in paces:
        yield _rule(words, settings, vague=True)
    # A note name that stands alone, as in "Eb soul". "A" is the article at the start of a sentence.
    alone = r"[a-g](?:[b#]|[ -](?:flat|sharp))|(?-i:[B-G]|(?<=[\w,] )A)"
    yield _rule(rf"(?<![&'’-])(?:{alone})(?![&'’-])", lambda match: {"tonic": _key(match[0])["tonic"]}, vague=True)


def _without_tracks(match: re.Match[str]) -> Settings:
    return {track: False for track in ("bass", "drums") if track in match[0].lower()}


_RULES = tuple(_rules())
