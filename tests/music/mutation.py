"""Seeded damage to sample files, for checking that a reader either reads or refuses."""

import os
import random
import re

from generation.music.errors import MusicError
from generation.music.progression import Progression

ROUNDS = int(os.environ.get("MUTATION_ROUNDS", "300"))
_NUMBERS = (b"0", b"-1", b"0.5", b"99", b"999999", b"1e309", b"NaN", b"null", b"", b"9" * 5000, "²٣".encode())
_SIGNS = (
    b"|",
    b":",
    b"%",
    b"[",
    b"]",
    b"{",
    b"}",
    b"(",
    b")",
    b"/",
    b"-",
    b'"',
    b"\n",
    b" ",
    b"=",
    b"x",
    b"N",
    b"\xff",
)


def mutants(sample: bytes):
    chance = random.Random(sample)
    for _ in range(ROUNDS):
        data = sample
        for _ in range(chance.randint(1, 4)):
            data = _mutated(data, chance)
        yield data


def _mutated(data, chance):
    start = chance.randrange(len(data) + 1)
    end = start + chance.choice((0, 1, 1, 3, 12, 60))
    if chance.random() < 0.3 and (numbers := list(re.finditer(rb"[0-9.]+", data))):
        start, end = chance.choice(numbers).span()
        return data[:start] + chance.choice(_NUMBERS) + data[end:]
    elsewhere = chance.randrange(len(data) + 1)
    new = chance.choice((b"", chance.choice(_SIGNS), chance.randbytes(1), data[elsewhere : elsewhere + 12]))
    return data[:start] + new + data[end:]


def check_reads_or_refuses(read, sample: bytes):
    """Only MusicError may come out, and whatever is read must be a sound progression that can be stored."""
    assert read(sample).chords
    for data in mutants(sample):
        try:
            progression = read(data)
        except MusicError:
            continue
        except Exception as error:
            raise AssertionError(f"{error!r} from {data[:2000]!r}") from error
        assert progression.chords, data
        assert all(span.beats > 0 for span in progression.spans), data
        assert all(length > 0 for length in progression.bar_lengths), data
        assert Progression.from_dict(progression.to_dict()) == progression, data
