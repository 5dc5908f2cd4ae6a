"""A zone that the model has guessed, held against the places that the person named."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import regex

from thinkmate_core.domain.text import places
from thinkmate_core.domain.text.gazetteer import Place
from thinkmate_core.domain.text.zones import parse_zone, zone_of

MOST_WORDS_READ, MOST_WORDS_A_NAME = 200, 5
# Without a capital, only a city this large is more likely than the word: "in nice weather".
PLAINLY_A_CITY = 400_000
_WORD = regex.compile(r"[\p{L}\p{M}][\p{L}\p{M}'’-]*")
_ANOTHER_NAME = regex.compile(r",? +(?!I\b)\p{Lu}")
_BEFORE_A_HOME = {"in", "to", "near", "en", "em", "à", "nach", "в", "во"}


class _Mention(NamedTuple):
    places: list[Place]
    """Empty for a name that the gazetteer lacks."""
    may_be_home: bool


def checked_zone(guess: str, said: str) -> str | None:
    """The zone to set. A guess stands unless what was said puts the person somewhere else."""
    zone, mentions = parse_zone(guess), list(_mentions(said))
    homes = [mention.places for mention in mentions if mention.may_be_home]
    if not homes or not all(homes):  # The model knows villages that the gazetteer does not.
        return zone
    named = [place for mention in mentions for place in mention.places]
    clocks = {places.clock_of(zone_of(place.zone)) for place in named}
    if zone and places.clock_of(zone_of(zone)) in clocks:
        return zone
    found = places.contenders(place for home in homes for place in home)
    return found[0].zone if len(found) == 1 else None


def _mentions(said: str) -> Iterator[_Mention]:
    words, at = list(islice(_WORD.finditer(said), MOST_WORDS_READ)), 0
    while at < len(words):
        found, length = _longest_name(said, words[at : at + MOST_WORDS_A_NAME])
        follows_cue = at > 0 and words[at - 1][0].lower() in _BEFORE_A_HOME
        is_name = not words[at][0].islower() or any(p.people > PLAINLY_A_CITY for p in found)
        # "Windsor, Nova Scotia" and "Cambridge Bay" are not the places that they start with.
        goes_on = _ANOTHER_NAME.match(said, words[at + length - 1].end())
        yield _Mention([] if goes_on and follows_cue else found, follows_cue and is_name)
        at += length


def _longest_name(said: str, words: list[regex.Match[str]]) -> tuple[list[Place], int]:
    """The longest, so that "London, Ontario" does not also mention London. And its words."""
    for length in range(len(words), 0, -1):
        last = words[length - 1]
        # After a city, "in" and "me" are words, and not Indiana and Maine.
        is_a_word = length > 1 and last[0].islower() and len(last[0]) <= 3
        if not is_a_word and (found := places.find(said[words[0].start() : last.end()])):
            return found, length
    return [], 1
