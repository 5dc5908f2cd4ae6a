"""Time zones, as people type them."""

import re
import unicodedata
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(\d{1,2})(?:[:.h]?([03]0|45)|([.,]5))?", re.ASCII)
_WIDEST_OFFSET = timedelta(hours=14)
# The database's own EST and MST keep no summer time, which is not what people mean by them.
_AMERICAN = {
    f"{letter}{season}t": f"America/{city}"
    for letter, city in {"e": "New_York", "m": "Denver", "p": "Los_Angeles"}.items()
    for season in "sd"
}
# Big cities that have no zone named after them.
_CITIES = {
    "Asia/Kolkata": "Mumbai, Delhi, New Delhi, Bengaluru, Bangalore, Chennai, Pune, India",
    "Asia/Shanghai": "Beijing, Guangzhou, Shenzhen, China",
    "Asia/Tokyo": "Osaka",
    "Europe/Berlin": "Munich, Hamburg, Frankfurt",
    "Europe/Madrid": "Barcelona",
    "Europe/Rome": "Milan",
    "America/Los_Angeles": "San Francisco, Seattle",
    "America/Chicago": "Houston, Dallas",
    "America/New_York": "Boston, Miami, Atlanta, NYC",
    "America/Sao_Paulo": "Rio de Janeiro",
}


def parse_zone(text: str) -> str | None:
    """The stored name for an IANA zone, a city in one, or an offset from UTC."""
    typed = " ".join(text.strip("\"' ").lower().split())
    typed = re.sub("[\u2010-\u2015\u2212]", "-", typed)  # Phones turn a hyphen into any dash.
    if offset := _offset(typed):
        return str(offset)
    return _names().get(_plain(typed)) or _names().get(_plain(typed.partition(",")[0]))


def zone_of(name: str | None) -> tzinfo:
    return (_offset(name.lower()) or ZoneInfo(name)) if name else UTC


def _offset(typed: str) -> timezone | None:
    match = _OFFSET.fullmatch(typed)
    if not match:
        return None
    size = timedelta(hours=int(match[2]), minutes=30 if match[4] else int(match[3] or 0))
    return timezone(-size if match[1] == "-" else size) if size <= _WIDEST_OFFSET else None


@cache
def _names() -> dict[str, str]:
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    cities = {
        _plain(zone.rpartition("/")[2]): zone for zone in reversed(zones) if "Etc/" not in zone
    }
    cities |= {_plain(city): zone for zone in _CITIES for city in _CITIES[zone].split(",")}
    return cities | {_plain(zone): zone for zone in zones} | _AMERICAN


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower())
    return "".join(c for c in letters if c not in " _.'" and not unicodedata.combining(c))
