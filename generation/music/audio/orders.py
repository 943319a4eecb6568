"""What can be asked of the synthesiser, and the child process in which it runs."""

from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from ..children import run_child


class Voice(Struct):
    """An instrument's notes as (second, seconds, pitch, velocity), under (controller, value) pairs.

    `isolated` notes have no reverberation, and each is cut off before the next.
    """

    program: int
    kit: bool
    notes: list[tuple[float, float, int, int]]
    controls: tuple[tuple[int, int], ...] = ()
    isolated: bool = False


class Recording(Struct, tag=True):
    """Is answered with a WAV file."""

    voices: list[Voice]
    seconds: float


class Sampling(Struct, tag=True):
    """Is answered with a `Sample` for each pitch, in MessagePack. `seconds` gives how long each may last."""

    program: int
    kit: bool
    held: bool
    seconds: dict[int, float]


class Sample(Struct):
    """`gain` brings it to the loudness of the highest velocity."""

    mp3: bytes
    gain: float


Order = Recording | Sampling


def synthesise(order: Order, soundfont: Path, output: IO[bytes]) -> None:
    run_child(f"{__package__}.synthesiser", str(soundfont), msgspec.msgpack.encode(order), output)
