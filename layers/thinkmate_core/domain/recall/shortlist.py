"""Choosing the hits that fit a budget, from ranked rows."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import tzinfo

from thinkmate_core.domain.messages.quoting import left_open
from thinkmate_core.domain.recall.hits import Hit
from thinkmate_core.domain.recall.ranking import ItemRow, Row, TurnRow
from thinkmate_core.domain.text.words import search_terms
from thinkmate_core.domain.values import one_line

VERBATIM_LINES = 8  # Weaker matches are shown by their fact, where that is shorter.
EXCERPT_CHARS = 700
SHORTEST_LINE = 24


def fill_budget(
    ranked: Mapping[Row, float],
    weights: Mapping[str, float],
    *,
    known: Collection[str],
    budget: int,
    zone: tzinfo,
) -> list[Hit]:
    """The best passage comes first, and each passage is in the order it was said.

    `budget` is for the hits' lines in a prompt. `known` has the texts that the reader already has.
    """
    said = {*known, *map(_without_details, known)}
    cited = {fact for row in ranked if isinstance(row, TurnRow) for fact in row.facts}
    hits: dict[Row, Hit] = {}
    room = budget
    for row, score in _with_superseded(ranked):
        if room < SHORTEST_LINE:
            break
        still_holds = isinstance(row, ItemRow) and not row.true_until
        if row.text in said or (still_holds and row.text in cited):  # Its turn speaks for it.
            continue
        text, hit = row.text, _hit(row, score, weights, budget, zone)
        size = len(hit.line(zone))
        if isinstance(row, TurnRow) and (len(hits) >= VERBATIM_LINES or size > room):
            facts = [fact for fact in row.facts if fact not in said]
            if fact := max(facts, key=lambda fact: _match(fact, weights), default=None):
                gist = hit._replace(kind="gist", text=fact)
                if len(gist.line(zone)) < size:
                    text, hit, size = fact, gist, len(gist.line(zone))
        if size <= room:
            hits[row] = hit
            said.add(text)
            room -= size
    return [hits[row] for row in _in_passages(list(hits))]


def _with_superseded(ranked: Mapping[Row, float]) -> Iterator[tuple[Row, float]]:
    """Put before each turn the items that say that it no longer holds."""
    for row, score in ranked.items():
        if isinstance(row, TurnRow):
            yield from ((old, score) for old in row.superseded)
        yield row, score


def _hit(row: Row, score: float, weights: Mapping[str, float], budget: int, zone: tzinfo) -> Hit:
    hit = Hit(row.id, "item", row.at, score, "archive", row.scope, row.text, row.name)
    if isinstance(row, TurnRow):
        head = hit._replace(kind="turn", text="", forwarded_from=row.forwarded_from)
        room = min(EXCERPT_CHARS, budget - len(head.line(zone)) - 1)
        return head._replace(text=_excerpt(row.text, weights, room))
    return hit._replace(true_until=row.true_until) if isinstance(row, ItemRow) else hit


def _excerpt(text: str, weights: Mapping[str, float], limit: int) -> str:
    """All of a short turn, or the stretch of a long one that matches best."""
    text = one_line(text)
    if len(text) <= limit or limit < SHORTEST_LINE:
        return text
    pieces = textwrap.wrap(text, (limit - 2) // 3, drop_whitespace=False)
    terms = [weights.keys() & search_terms(piece) for piece in pieces]

    def worth(start: int) -> tuple[float, int]:
        window = set().union(*terms[start : start + 3])
        return sum(weights[term] for term in sorted(window)), len(terms[start + 1])

    start = max(range(len(pieces) - 2), key=worth)
    stretch = "".join(pieces[start : start + 3]).strip()
    if mark := left_open("".join(pieces[:start])):
        stretch = f"{mark}{stretch}"[: limit - 2]
    return f"{'…' if start else ''}{stretch}{'…' if start + 3 < len(pieces) else ''}"


def _in_passages(rows: Sequence[Row]) -> list[Row]:
    turns = {row.position: row for row in rows if isinstance(row, TurnRow)}
    ordered: list[Row] = []
    for row in rows:
        if not isinstance(row, TurnRow):
            ordered.append(row)
            continue
        position = row.position
        while position - 1 in turns:
            position -= 1
        while position in turns:
            ordered.append(turns.pop(position))
            position += 1
    return ordered


def _match(text: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(term, 0) for term in dict.fromkeys(search_terms(text)))


def _without_details(text: str) -> str:
    """A prompt gives an event with its date and weight in brackets, and a turn's facts do not."""
    return re.sub(r" \([^()]*\)$", "", text)
