"""Settles the lines of a sheet that can be told only from the others: words or chords, a list or the music."""

import re
from collections.abc import Iterator
from itertools import takewhile

from generation.music.charts.sections import SECTION_LETTER
from generation.music.charts.text_fretboard import is_tuning
from generation.music.charts.text_headers import heads_a_list
from generation.music.charts.text_line import Line
from generation.music.charts.text_tokens import SYMBOLS, TIMES_PATTERN, Kind, Token, is_chord
from generation.music.charts.written_keys import KEY_PATTERN
from generation.music.errors import quoted

_NOTHING = Line(0, "", "")
_SPACED_OUT = re.compile(r"(?:^|\s)[A-H]\S{0,12}(?:\t|\s\s)|(?:\t|\s\s)[A-H][b#m\d]?\S{0,8}$")
_ALSO_A_WORD = re.compile(r"[AE]m?|[a-z].*|[IVX]+|[A-G]o")


def settle_doubts(lines: list[Line], is_inline: bool) -> None:
    plain = {line.number for line in lines if line.role == "chords" and not line.is_sung and "[" not in line.text}
    plain |= {line.number for line in lines if line.role == "chords" and line.count(Kind.WORD) and not line.is_sung}
    _tell_words_from_chords(lines, plain)
    _tell_sung_syllables(lines, plain, is_inline)
    _pass_over_lists(lines)
    _drop_single_strokes(lines)
    _find_section_letters(lines)
    _find_title(lines)
    _note_counts_beside_words(lines)
    _end_short_sections(lines)


def _with_neighbours(lines: list[Line]) -> Iterator[tuple[Line, Line, Line]]:
    return zip([_NOTHING, *lines], lines, [*lines[1:], _NOTHING], strict=False)


def _take_as_words(line: Line) -> None:
    line.role, line.tokens, line.is_sung = "section" if line.section else "words", [], True


def _is_sure_chord(token: Token) -> bool:
    return token.kind is Kind.CHORD and not _ALSO_A_WORD.fullmatch(token.text)


def _tell_words_from_chords(lines: list[Line], plain: set[int]) -> None:
    is_top = True
    for before, line, after in _with_neighbours(lines):
        if line.number in plain and line.count(Kind.WORD) and not line.has_frets:
            if _is_chords_with_remark(line, before, after, is_top):
                line.tokens = _with_words_as_remarks(line.tokens)
            else:
                left_out = [token.text for token in line.tokens if _is_sure_chord(token)]
                if left_out:
                    line.guess(f"is read as {'the title' if is_top else 'words'}, so its {left_out[0]} is not a chord.")
                _take_as_words(line)
        is_top &= line.role in ("blank", "header", "remark")


def _is_chords_with_remark(line: Line, before: Line, after: Line, is_top: bool) -> bool:
    symbols = [token for token in line.tokens if token.kind in SYMBOLS]
    words, sure = line.count(Kind.WORD), sum(map(_is_sure_chord, symbols))
    chords = sum(token.kind is not Kind.WORD and token.text[0].isupper() and token.text != "I" for token in symbols)
    opening = list(takewhile(lambda token: token.kind is not Kind.WORD and token.text[0].isupper(), symbols))
    is_spaced_out = bool(_SPACED_OUT.search(line.text))
    if not chords:
        return False
    if line.count(Kind.BARLINE) and (sure or is_spaced_out) and 2 * chords >= words:
        return True
    if not sure:
        return is_spaced_out and chords >= words and bool(opening) and before.role != "chords" and not is_top
    if chords > words or (len(opening) > 1 and any(map(_is_sure_chord, opening))):
        return True
    is_above_words = after.count(Kind.WORD) > after.count(Kind.CHORD)
    if is_spaced_out and (opening or chords == words or (is_above_words and chords > 1)):
        return not is_top or chords > 1
    is_among_music = is_above_words or before.has_chords or after.has_chords
    return chords == words and bool(line.section or (opening and is_among_music and not is_top))


def _with_words_as_remarks(tokens: list[Token]) -> list[Token]:
    """Once words have begun, "a" and "I" are among them. A word alone in a bar stands for a chord, and so fails."""
    marked = []
    for place, token in enumerate(tokens):
        beside = {each.kind for each in tokens[max(place - 1, 0) : place] + tokens[place + 1 : place + 2]}
        is_own_bar = beside == {Kind.BARLINE} and 0 < place < len(tokens) - 1 and token.text[0] in "ABCDEFGH"
        is_small = token.kind in SYMBOLS and Kind.WORD in beside and not re.match("[A-H]", token.text)
        is_remark = (token.kind is Kind.WORD and not is_own_bar) or is_small
        marked.append(Token(Kind.REMARK, token.text) if is_remark else token)
    return marked


def _tell_sung_syllables(lines: list[Line], plain: set[int], is_inline: bool) -> None:
    """Under chords, "Go go go" or "Mm" is sung, and beside lettered chords a lone "II" numbers a verse."""
    has_words = any(line.is_sung for line in lines[1:])
    has_letters = any(
        token.kind is Kind.CHORD and not line.has_frets and re.match("[A-G][^o]*$", token.text)
        for line in lines
        for token in line.tokens
    )
    for before, line, after in _with_neighbours(lines):
        if line.number not in plain or line.role != "chords" or not has_words:
            continue
        symbols = [token for token in line.tokens if token.kind in SYMBOLS]
        is_under_chords = before.has_chords and not before.is_sung and not after.is_sung
        if not symbols and not line.count(Kind.SIMILE, Kind.TIMES, Kind.SIGN, Kind.METER) and ":" not in line.text:
            line.pass_over("remark", "There are no chords on this line, and it is passed over.")
        elif not symbols or line.count(Kind.BARLINE) or line.section:
            continue
        elif all(token.kind is Kind.CHORD_OR_WORD for token in symbols):
            if any(token.text not in ("A", "Am", "am") for token in symbols) and (
                is_inline or has_letters or is_under_chords
            ):
                _take_as_words(line)
                line.guess("is read as lyrics, not chords.")
        elif has_letters and len(symbols) == 1 and re.fullmatch(r"[IVX]+\W*", line.text):
            line.pass_over("remark", "This is read as the number of a verse, not as a chord.")
        elif has_letters and re.fullmatch(r"(?:V|R|PC)[1-9]", line.text):
            line.role, line.section, line.tokens = "section", line.text, []
        elif (
            before.text
            and not after.is_sung
            and all(token.kind is not Kind.CHORD and token.text.isalpha() for token in symbols)
        ):
            _take_as_words(line)
            line.guess("is read as lyrics, not chords.")


def _pass_over_lists(lines: list[Line]) -> None:
    """Note names that only describe the song are not played, unless the sheet has no other chords."""
    listed: list[Line] = []
    is_in_list = has_begun = False
    has_words = any(line.is_sung for line in lines[1:])
    for before, line, after in _with_neighbours(lines):
        is_under_way = line.is_sung or (after.is_sung and not after.has_chords and not after.has_frets)
        is_bars = bool(line.count(Kind.BARLINE))
        if line.has_frets and not (has_begun and is_under_way and line.has_chords and "=" not in line.text):
            line.pass_over("tablature", "A fingering is passed over.")
        elif (line.role == "header" and line.has_chords) or (
            line.role == "chords" and not is_bars and not has_begun and line.is_label_unknown and not line.is_sung
        ):
            listed.append(line)
        elif line.role == "chords" and not is_bars and line.section is None and not is_under_way:
            is_above_frets = after.has_frets and not after.has_chords
            is_told_of = bool(line.count(Kind.REMARK)) and (
                line.tokens[0].kind is Kind.REMARK or heads_a_list(line.text)
            )
            is_strings = is_tuning(line.text) and (has_words or not has_begun)
            if is_in_list or is_strings or (not has_begun and (is_above_frets or is_told_of)):
                listed.append(line)
        is_listed = bool(listed) and listed[-1] is line
        is_gap_under_heading = before.heads_list and line.role == "blank"
        is_in_list = line.heads_list or (is_in_list and (is_listed or is_gap_under_heading or line.role == "tablature"))
        has_begun |= not is_listed and (line.has_chords or (line.section is not None and not line.is_label_unknown))
    numbers = {line.number for line in listed}
    has_other_chords = any(line.has_chords and line.number not in numbers for line in lines)
    for line in listed:
        if has_other_chords or line.count(Kind.WORD):
            if line.role != "header":
                line.guess("is read as a note about the song, so its chords are not played.")
            line.role, line.tokens, line.section = "header", [], None
        else:
            line.role, line.remarks = "chords", []
    for line in lines:
        if line.role == "header":
            line.tokens = []


def _drop_single_strokes(lines: list[Line]) -> None:
    """On a song sheet `G/` is strummed once. In typed bars it has lost its bass note, and fails."""
    if not any(line.is_sung for line in lines[1:]):
        return
    for line in lines:
        for place, (kind, text) in enumerate(line.tokens):
            if kind is Kind.MISTYPED and text.endswith("/") and is_chord(text[:-1]):
                line.tokens[place] = Token(Kind.CHORD, text[:-1])
                line.remarks.append(f"{quoted(text)} is read as one stroke of {text[:-1]}.")


def _find_section_letters(lines: list[Line]) -> None:
    letters = set()
    for _, line, after in _with_neighbours([line for line in lines if line.text]):
        is_above_bars = after.count(Kind.BARLINE) and not after.section
        if line.role == "chords" and SECTION_LETTER.fullmatch(line.text) and (is_above_bars or line.text in letters):
            letters.add(line.text)
            line.role, line.section, line.tokens = "section", line.text, []
            line.guess("is read as a section name, not a chord.")


def _find_title(lines: list[Line]) -> None:
    """The first line of words, if no music comes before it. Labelled words up there are not sung either."""
    is_first = True
    for line in takewhile(lambda line: not line.tokens and line.section is None, lines):
        if line.role == "words" and re.match(r"[^:]{1,30}: ", line.text) and not is_first:
            line.pass_over("header", "This is about the song, and is passed over.")
        elif line.role == "words" and is_first:
            line.role, line.is_sung = "header", False
            line.settings.append(("heading", line.text))
            line.settings += [("likely_key", key) for key in re.findall(rf" in (?=[A-G])({KEY_PATTERN})$", line.text)]
        is_first &= not any(name in ("title", "heading") for name, _ in line.settings)


def _note_counts_beside_words(lines: list[Line]) -> None:
    for line in lines:
        count = re.search(rf"(?<!\w)(?=\S*\d){TIMES_PATTERN}\W*$", line.text[-40:]) if line.is_sung else None
        if count:
            line.remarks.append(
                f"{quoted(count[0].strip(')]'))} beside words is not played: it is not clear how much it repeats."
            )


def _end_short_sections(lines: list[Line]) -> None:
    """An introduction, or a name with its chords beside it, does not reach on over words that have no name."""
    if not any(line.is_sung for line in lines):
        return
    is_short = has_chords = is_after_gap = False
    for _, line, after in _with_neighbours(lines):
        is_sung = line.has_chords and (line.is_sung or after.role == "words")
        if line.section is not None:
            is_short = not is_sung and (line.has_chords or line.section.lower().startswith("intro"))
            has_chords = is_after_gap = False
        elif is_short and has_chords and is_sung and (is_after_gap or not line.is_sung):
            line.section, is_short = "", False
        has_chords |= line.has_chords
        is_after_gap |= has_chords and line.role == "blank"
