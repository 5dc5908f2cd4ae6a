"""A stretch of each day, like quiet hours."""

import re
from datetime import time
from typing import NamedTuple

from thinkmate_core.domain.values import normalised

_TIME = r"(\d{1,2})(?:[:.h]?([0-5]\d))? ?([ap]m)?"
_STRETCH = re.compile(rf"{_TIME} ?(?:[-\u2010-\u2015]|to|until) ?{_TIME}", re.ASCII)


class Hours(NamedTuple):
    """Empty when it ends as it starts."""

    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"

    def hold(self, moment: time) -> bool:
        if self.start <= self.end:
            return self.start <= moment < self.end
        return moment >= self.start or moment < self.end


def parse_hours(text: str) -> Hours | None:
    found = _STRETCH.fullmatch(normalised(text))
    if found is None:
        return None
    start, end = _time(*found.groups()[:3]), _time(*found.groups()[3:])
    return Hours(start, end) if start and end else None


def _time(hour: str, minute: str | None, half: str | None) -> time | None:
    if int(hour) > (12 if half else 24):
        return None
    on_the_clock = int(hour) % 12 + 12 * (half == "pm") if half else int(hour) % 24
    return time(on_the_clock, int(minute or 0))
