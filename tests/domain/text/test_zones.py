"""Time zones, as people type them."""

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import ANY_TEXT, NOW, ZONES
from thinkmate_core.domain.text.zones import parse_zone, zone_of


@given(ZONES, st.sampled_from([str.lower, str.upper, lambda name: f' "{name}" '.replace("_", " ")]))
def test_every_zone_is_read_in_any_letter_case(zone, retype):
    assert zone_of(parse_zone(retype(zone))).utcoffset(NOW) == zone_of(zone).utcoffset(NOW)


def test_a_zone_is_read_from_a_big_city_or_with_a_phones_dash():
    typed = ["mumbai", "San  Francisco, CA", "UTC\N{EN DASH}5", "\N{MINUS SIGN}5"]
    zones = ["Asia/Kolkata", "America/Los_Angeles", "UTC-05:00", "UTC-05:00"]
    assert [parse_zone(text) for text in typed] == zones


@given(ANY_TEXT | st.from_regex(r"(UTC|gmt)? ?[+-]\d{1,3}([:.]\d{1,2})?", fullmatch=True))
def test_any_text_is_a_usable_zone_or_none(text):
    if zone := parse_zone(text):
        assert abs(NOW.astimezone(zone_of(zone)).utcoffset()) <= timedelta(hours=14)
        assert parse_zone(zone) == zone
