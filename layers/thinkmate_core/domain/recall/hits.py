"""Ranked rows as dated lines that fit a budget."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, tzinfo

from thinkmate_core.domain.recall.ranking import Note, Row, Turn
from thinkmate_core.domain.text.words import search_terms
from thinkmate_core.domain.values import LONG_AGO, one_line

VERBATIM_LINES = 8  # Weaker matches are shown by their fact, where that is shorter.
EXCERPT_CHARS = 700
SHORTEST_LINE = 24


def fill_budget(
    ranked: Sequence[Row],
    weights: Mapping[str, float],
    *,
    known: Collection[str],
    budget: int,
    zone: tzinfo,
) -> list[str]:
    """The best passage comes first, and each passage is in the order it was said.

    `known` has the texts of the items that the reader already has.
    """
    said = {*known, *map(_without_details, known)}
    cited = {fact for row in ranked if isinstance(row, Turn) for fact in row.facts}
    lines: dict[Row, str] = {}
    room = budget
    for row in _with_superseded(ranked):
        if room < SHORTEST_LINE:
            break
        still_holds = isinstance(row, Note) and not row.held_until
        if row.text in said or (still_holds and row.text in cited):  # Its turn speaks for it.
            continue
        text, line = row.text, _line(row, weights, budget, zone)
        if isinstance(row, Turn) and (len(lines) >= VERBATIM_LINES or len(line) > room):
            facts = [fact for fact in row.facts if fact not in said]
            if fact := max(facts, key=lambda fact: _match(fact, weights), default=None):
                short = _note(_day(row.at, zone), row.name, fact)
                text, line = (fact, short) if len(short) < len(line) else (text, line)
        if len(line) <= room:
            lines[row] = line
            said.add(text)
            room -= len(line)
    return [lines[row] for row in _in_passages(list(lines))]


def _with_superseded(ranked: Sequence[Row]) -> list[Row]:
    """Put before each turn the notes that say that it no longer holds."""
    rows: list[Row] = []
    for row in ranked:
        if isinstance(row, Turn):
            rows += row.superseded
        rows.append(row)
    return rows


def _line(row: Row, weights: Mapping[str, float], budget: int, zone: tzinfo) -> str:
    day = _day(row.at, zone)
    if isinstance(row, Turn):
        forwarded = f" (forwarding {row.forwarded_from})" if row.forwarded_from else ""
        head = one_line(f"{day} {row.name}{forwarded}:") + " "
        return head + _excerpt(row.text, weights, min(EXCERPT_CHARS, budget - len(head)))
    if isinstance(row, Note) and row.held_until:
        return _note(f"{day} to {_day(row.held_until, zone)}", row.name, row.text, "no longer true")
    return _note(day, row.name, row.text)


def _note(when: str, name: str, text: str, label: str = "note") -> str:
    about = f", {name}" if name and not text.startswith(name) else ""
    return one_line(f"{when} ({label}{about}) {text}")


def _excerpt(text: str, weights: Mapping[str, float], limit: int) -> str:
    """All of a short turn, or the stretch of a long one that matches best."""
    text = one_line(text)  # A line break would let a message pass for another dated line.
    if len(text) <= limit or limit < SHORTEST_LINE:
        return text
    pieces = textwrap.wrap(text, (limit - 2) // 3, drop_whitespace=False)
    terms = [weights.keys() & search_terms(piece) for piece in pieces]

    def worth(start: int) -> tuple[float, int]:
        window = set().union(*terms[start : start + 3])
        return sum(weights[term] for term in sorted(window)), len(terms[start + 1])

    start = max(range(len(pieces) - 2), key=worth)
    stretch = "".join(pieces[start : start + 3]).strip()
    return f"{'…' if start else ''}{stretch}{'…' if start + 3 < len(pieces) else ''}"


def _in_passages(rows: Sequence[Row]) -> list[Row]:
    turns = {row.position: row for row in rows if isinstance(row, Turn)}
    ordered: list[Row] = []
    for row in rows:
        if not isinstance(row, Turn):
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


def _day(at: datetime, zone: tzinfo) -> str:
    return at.astimezone(zone).date().isoformat() if at > LONG_AGO else "undated"


def _without_details(text: str) -> str:
    """A prompt gives an event with its date and weight in brackets, and a turn's facts do not."""
    return re.sub(r" \([^()]*\)$", "", text)
