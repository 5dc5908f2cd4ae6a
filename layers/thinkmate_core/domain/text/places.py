"""Which places a typed name means, and when one of them is the obvious one."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from difflib import SequenceMatcher
from functools import cache
from zoneinfo import ZoneInfo

from thinkmate_core.domain.text.gazetteer import (
    Place,
    areas_called,
    areas_meant,
    places_called,
    places_in,
    spelling,
)

MOST_CONTENDERS, MOST_WORDS = 8, 8
# How many times the next one's size makes a city obvious, or one zone of a region or a country.
CITY_LEAD, AREA_LEAD = 5, 20
NEGLIGIBLE = 50
# Toronto was once York, which must not outweigh the cities that still are.
OTHER_NAME_DISCOUNT, SAME_NAME_LIKENESS = 10, 0.6
_SEPARATOR = re.compile(r"[,;/()，、،]| - ")
# Far enough ahead that only the rules in force decide.
_A_YEAR = [datetime(2040, 1, 1, tzinfo=UTC) + timedelta(weeks=week) for week in range(53)]


def is_city(name: str) -> bool:
    return any(place.is_city and spelling(place.name) == spelling(name) for place in _called(name))


def find(text: str) -> list[Place]:
    """The places that all of the text fits: "Leeds", "London, Ontario", "Paris TX", "UK, Leeds"."""
    parts, words = _parts(text), text.split()
    if len(parts) == 1 and (found := _called(text)):
        return found
    readings = [parts, parts[::-1]]
    if len(parts) == 1 and len(words) <= MOST_WORDS:
        readings = [
            [" ".join(words[:n]), " ".join(words[n:])] for n in range(len(words) - 1, 0, -1)
        ]
    for name, *around in filter(None, readings):
        if found := _within(_called(name), map(areas_meant, around)):
            return found
    return _called(text)  # A name may hold a comma or brackets of its own.


def guesses(text: str) -> list[Place]:
    """The contenders when only some parts fit: a village is not listed, but its region is."""
    name, *around = _parts(text) or [""]
    known = [areas for part in around if (areas := areas_called(part) or areas_meant(part))]
    if not known:  # "London, Ontaryo" was meant to rule the largest out, so size settles nothing.
        found = [place for part in [name, *around] for place in _called(part)]
        return contenders(found, by_size=False)
    if found := _within(_called(name), known) or _within(_called(around[0]), known[1:]):
        return contenders(found)
    # "Windsor, Nova Scotia" is too small to be listed, and is not the Windsor in Ontario.
    found = _within(places_in(known[0]), known[1:])
    # "Lewes, DE" is not in Germany just because that is larger than Delaware.
    return contenders(found, by_size=len({place.area for place in found}) == 1)


def contenders(found: Iterable[Place], *, by_size: bool = True) -> list[Place]:
    """The largest for each time in each country. Only the first if no other time is likely."""
    largest: dict[object, Place] = {}
    for place in sorted(found, key=lambda place: -place.people):
        largest.setdefault((place.country, _clock(place)), place)
    if not largest:
        return []
    first, *others = largest.values()
    rival = next((p for p in others if _clock(p) != _clock(first)), None)
    lead = CITY_LEAD if first.is_city else AREA_LEAD
    if rival is None or (by_size and first.people >= lead * rival.people):
        return [first]
    if by_size:
        others = [p for p in others if not p.is_city or p.people * NEGLIGIBLE > first.people]
    return [first, *others][:MOST_CONTENDERS]


@cache
def clock_of(zone: tzinfo) -> tuple[timedelta | None, ...]:
    """Equal for zones that keep the same time all year."""
    return tuple(moment.astimezone(zone).utcoffset() for moment in _A_YEAR)


def _clock(place: Place) -> object:
    return clock_of(ZoneInfo(place.zone))


def _parts(text: str) -> list[str]:
    return [part for part in _SEPARATOR.split(text) if spelling(part)][:MOST_WORDS]


def _called(name: str) -> list[Place]:
    found, key = places_called(name), spelling(name)
    if all(spelling(place.name) != key for place in found):
        return found
    return [
        place
        if SequenceMatcher(None, spelling(place.name), key).ratio() >= SAME_NAME_LIKENESS
        else place._replace(people=place.people // OTHER_NAME_DISCOUNT)
        for place in found
    ]


def _within(found: list[Place], arounds: Iterable[set[str]]) -> list[Place]:
    for areas in arounds:
        found = [place for place in found if place.lies_in(areas)]
    return found
