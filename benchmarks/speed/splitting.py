"""Turning a reply into messages takes time in step with its length, whatever its layout."""

import time
from collections.abc import Iterator

from benchmarks.speed.figures import Figure, require
from thinkmate_core.domain.text.markup import to_parts

CHARS = 16_000
LAYOUTS = ("word ", "- ", "> ", "**a** ", "[a](", "[a](https://b) ", "|a|b|\n|-|-|\n", "🌋")


def splitting(_uri: str) -> Iterator[Figure]:
    times = [(_seconds(layout, CHARS), _seconds(layout, 10 * CHARS)) for layout in LAYOUTS]
    growth = max(long / short for short, long in times)
    detail = f"{max(short for short, _ in times):.2f} s at most for {CHARS:,} characters"
    yield Figure("CPU time to split a reply ten times as long", growth, 15, detail)


def _seconds(layout: str, chars: int) -> float:
    text, times = layout * (chars // len(layout)) + "x", []
    for _ in range(3):
        began = time.process_time()
        parts = to_parts(text, markdown=True)
        times.append(time.process_time() - began)
    require(parts[-1].text.rstrip(" |").endswith("x"), "keeping the last character")
    return min(times)
