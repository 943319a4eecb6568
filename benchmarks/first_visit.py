"""From opening the home page on a slow line to its first sound, with Play pressed as soon as it can be seen."""

import argparse
import os
import shutil
from collections import Counter
from pathlib import PurePath
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright

from benchmarks.live_site import temporary_site

LINE = {"offline": False, "latency": 150, "downloadThroughput": 1_600_000 / 8, "uploadThroughput": 750_000 / 8}
VISITS = 3
# Notes each sample that is started: when it will sound, on the page's clock, and its loudest value.
LISTENER = """
window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset = 0) {
  const from = Math.round(offset * this.buffer.sampleRate);
  const peak = this.buffer.getChannelData(0).subarray(from, from + 4800).reduce((most, x) => Math.max(most, x), 0);
  heard.push({ at: performance.now() + 1000 * (when - this.context.currentTime), when, peak });
  return start.apply(this, arguments);
};
"""


def visit(browser: Browser, url: str) -> dict[str, Any]:
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(LISTENER)
        network = context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", LINE)
        page.goto(url, wait_until="commit")
        play = page.locator("[data-play]").first
        play.click()
        early = play.get_attribute("data-play") == ""
        while not page.evaluate("heard.some(({ peak }) => peak > 0.05)"):
            page.wait_for_timeout(100)
        at = page.evaluate("Math.min(...heard.map(({ at }) => at))")
        page.wait_for_load_state("networkidle")
        fetched = page.evaluate("performance.getEntries().filter((e) => e.transferSize).map((e) => e.toJSON())")
        kinds: Counter[str] = Counter()
        for entry in fetched:
            # What had begun to arrive counts whole.
            if entry["responseStart"] < at:
                kinds[PurePath(urlsplit(entry["name"]).path).suffix[1:] or "html"] += entry["transferSize"]
        return {
            "seconds": at / 1000,
            "kb_before": kinds.total() / 1000,
            "kb_in_all": sum(entry["transferSize"] for entry in fetched) / 1000,
            "clicked_before_the_script": early,
            "kb_before_by_kind": {kind: round(size / 1000) for kind, size in kinds.most_common()},
        }


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site, sync_playwright() as playwright:
        site.wait_until_training_rests()
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=["--mute-audio", "--disable-gpu"])
        first, *later = (visit(browser, site.url) for _ in range(1 + VISITS))
    return {
        "first_visit": later[-1] | {"seconds": median(each["seconds"] for each in later)},
        "a_new_site's_very_first_visitor": {"seconds": first["seconds"]},
    }
