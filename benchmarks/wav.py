"""Six 12-minute WAV downloads at once, to clients that read slowly, while another member asks for a short one."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil

from benchmarks import musician
from benchmarks.live_site import Client, temporary_site
from benchmarks.timing import milliseconds

MEMBERS, EACH = 3, 2
LONG_BARS = 296  # at 100 beats a minute
_DAWDLE_SECONDS = 3


def megabytes(member: Client, piece: str) -> float:
    with member.get(f"{piece}chords.wav", stream=True) as response:
        if response.headers["Content-Type"] != "audio/wav":
            raise RuntimeError(f"No WAV came: {response.status_code}")
        time.sleep(_DAWDLE_SECONDS)
        return sum(map(len, response.iter_content(1 << 20))) / 2**20


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site, ThreadPoolExecutor(MEMBERS * EACH + 1) as pool:
        other, *members = (site.sign_up() for _ in range(MEMBERS + 1))
        short = musician.type_chords(other, musician.chart(8))
        pieces = [musician.type_chords(member, f"Tempo: 100\n{musician.chart(LONG_BARS)}") for member in members]
        site.wait_until_training_rests()
        (web,) = site.children("web")
        alone, resting = milliseconds(other.get, f"{short}chords.wav"), web.memory_info().rss

        started = time.perf_counter()
        downloads = [pool.submit(megabytes, *asked) for asked in list(zip(members, pieces, strict=True)) * EACH]
        time.sleep(1)
        beside = pool.submit(milliseconds, other.get, f"{short}chords.wav")
        web_peak = child_peak = 0
        while not all(download.done() for download in downloads):
            with suppress(psutil.NoSuchProcess):
                web_peak = max(web_peak, web.memory_info().rss)
                child_peak = max([child_peak, *(child.memory_info().rss for child in web.children())])
            time.sleep(0.05)
        return {
            "seconds_for_all": time.perf_counter() - started - _DAWDLE_SECONDS,
            "mb_sent": sum(download.result() for download in downloads),
            "web_process_grew_mb": (web_peak - resting) / 2**20,
            "largest_synthesiser_mb": child_peak / 2**20,
            "short_wav_ms": {"alone": alone, "beside_them": beside.result()},
        }
