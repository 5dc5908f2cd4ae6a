"""Which archived rows answer a question. docs/recall.md has the method and its measurements.

Positions from the index choose a shortlist; the shortlisted rows are then read and scored.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from thinkmate_core.domain.recall.question import Question
from thinkmate_core.domain.recall.vectors import cosine
from thinkmate_core.domain.text.words import stems

K1, B = 1.2, 0.4  # BM25's. Length counts for little: short turns are mostly small talk.
SMALLEST_ARCHIVE = 100  # In a handful of turns every word would look common.
EARLIER_WEIGHT = 0.35

# What a turn lends to its neighbours, by offset. An answer follows its question.
LENT = {-2: 0.15, -1: 0.3, 1: 0.5, 2: 0.25}
LONGEST_PAUSE = timedelta(hours=12)
PASSAGE_REACH, PASSAGE_WEIGHT = 8, 0.5

MEANING_WEIGHT = 1.0
NAMED_SPEAKER_BOOST, PERSON_BOOST, CITED_BOOST = 1.6, 1.3, 1.1
ITEM_BOOST = 2.0  # Makes up for the neighbours and the passage that an item does not have.

# Words count when some row matches a word as rare as one turn in twelve, or this share of
# the question. Meaning counts when some row is this far from the usual cosine towards 1.
RARE_WEIGHT, ENOUGH_SHARE, ENOUGH_LIFT = 2.5, 0.25, 0.25
WEAKEST_SHARE = 0.15  # Of the best score.


@dataclass(frozen=True, kw_only=True, eq=False)
class Row:
    id: str
    scope: str
    text: str
    name: str  # Of whoever said it, or whom it is about.
    at: datetime
    matched: Sequence[str]  # The question's terms that it holds, with repeats.
    length: int  # In terms.
    vector: bytes | None


@dataclass(frozen=True, kw_only=True, eq=False)
class TurnRow(Row):
    position: int
    topic_id: int | None
    from_person: bool
    forwarded_from: str | None
    facts: Sequence[str]  # What was learned from it, if all of that still holds.
    superseded: Sequence["ItemRow"]


@dataclass(frozen=True, kw_only=True, eq=False)
class ItemRow(Row):
    """An archived item."""

    true_until: datetime | None


class Postings(NamedTuple):
    """Where each term occurs. A common term has only its newest turns."""

    turns: Mapping[str, Sequence[int]]  # Positions, ascending.
    items: Mapping[str, Sequence[Hashable]]
    span: range  # The positions in the archive.
    cap: int


class Meaning(NamedTuple):
    vector: bytes
    usual_cosine: float


class Query(NamedTuple):
    """A question, weighed against one archive."""

    weights: Mapping[str, float]
    lead: frozenset[str]  # The terms that find rows. The others only reorder them.
    enough: float  # The weight of lead terms that some row must have for words to count.
    postings: Postings


def weigh(question: Question, postings: Postings) -> Query:
    """Earlier turns lead when the message has at most one word, and the archive lacks it."""
    lead = frozenset(question.terms)
    known = any(term in postings.turns or term in postings.items for term in lead)
    if question.earlier_terms and not known and len(lead & question.stems) <= 1:
        lead = frozenset(question.earlier_terms)
    weights = {
        term: _rarity(term, postings) * (1 if term in lead else EARLIER_WEIGHT)
        for term in (*question.terms, *question.earlier_terms)
    }
    whole = sum(weights[term] for term in lead & question.stems)
    return Query(weights, lead, min(RARE_WEIGHT, ENOUGH_SHARE * whole), postings)


def _rarity(term: str, postings: Postings) -> float:
    """BM25's inverse document frequency. A capped term's count comes from its recent density."""
    size = max(len(postings.span), SMALLEST_ARCHIVE)
    found = postings.turns.get(term, ())
    count: float = max(len(found), len(postings.items.get(term, ())))
    if len(found) >= postings.cap:
        count = len(found) * size / max(postings.span.stop - found[0], len(found))
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))


def best_positions(query: Query, count: int) -> list[int]:
    own: defaultdict[int, float] = defaultdict(float)
    for term, weight in query.weights.items():
        for position in query.postings.turns.get(term, ()):
            own[position] += weight
    led = {position for term in query.lead for position in query.postings.turns.get(term, ())}
    likely = sorted(led, key=lambda p: (own[p], p), reverse=True)[: 5 * count]
    likely.sort(key=lambda p: own[p] + _passage_score(p, query), reverse=True)
    return likely[:count]


def best_items(query: Query, count: int) -> list[Hashable]:
    scores: defaultdict[Hashable, float] = defaultdict(float)
    for term in sorted(query.lead):
        for item_id in query.postings.items.get(term, ()):
            scores[item_id] += query.weights[term]
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def with_neighbours(positions: Iterable[int]) -> set[int]:
    return {position + offset for position in positions for offset in (0, *LENT)}


def rank(rows: Sequence[Row], query: Query, meaning: Meaning | None) -> dict[Row, float]:
    """The relevant rows, best first, with their scores. The best has 1."""
    scores: defaultdict[Row, float] = defaultdict(float)
    if any(_matches_enough(row, query) for row in rows):
        by_words = _lend(_bm25(rows, query.weights), rows)
        for row in by_words:
            if isinstance(row, TurnRow):
                by_words[row] += _passage_score(row.position, query)
        scores.update(_scaled(by_words))
    if meaning:
        for row, score in _scaled(_lend(_closeness(rows, meaning), rows)).items():
            scores[row] += MEANING_WEIGHT * score
    named = {name for name in {row.name for row in rows} if query.lead & set(stems(name))}
    final = _scaled({row: score * _boost(row, named) for row, score in scores.items()})
    relevant = [row for row, score in final.items() if score >= WEAKEST_SHARE]
    relevant.sort(key=lambda row: (final[row], row.at), reverse=True)
    return {row: final[row] for row in relevant}


def _matches_enough(row: Row, query: Query) -> bool:
    return sum(query.weights[term] for term in query.lead.intersection(row.matched)) > query.enough


def _bm25(rows: Sequence[Row], weights: Mapping[str, float]) -> dict[Row, float]:
    usual_length = sum(row.length for row in rows) / len(rows)
    scores = {}
    for row in rows:
        if row.matched:
            damping = K1 * (1 - B + B * row.length / usual_length)
            counts = Counter(row.matched).items()
            scores[row] = sum(weights[term] * n * (K1 + 1) / (n + damping) for term, n in counts)
    return scores


def _closeness(rows: Sequence[Row], meaning: Meaning) -> dict[Row, float]:
    """How far each row stands out from the usual cosine, cubed so that only the closest count."""
    room = max(1 - meaning.usual_cosine, 0.01)
    lifts = {
        row: (cosine(row.vector, meaning.vector) - meaning.usual_cosine) / room
        for row in rows
        if row.vector
    }
    if max(lifts.values(), default=0) < ENOUGH_LIFT:
        return {}
    return {row: lift**3 for row, lift in lifts.items() if lift > 0}


def _lend(own: Mapping[Row, float], rows: Sequence[Row]) -> dict[Row, float]:
    """Add to each turn a part of the scores of its neighbours in the same conversation."""
    turns = {row.position: row for row in rows if isinstance(row, TurnRow)}
    scores = defaultdict(float, own)
    for row, score in own.items():
        if not isinstance(row, TurnRow):
            scores[row] *= ITEM_BOOST
            continue
        for offset, share in LENT.items():
            near = turns.get(row.position + offset)
            if near and near.topic_id == row.topic_id and abs(near.at - row.at) <= LONGEST_PAUSE:
                scores[near] += share * score
    return scores


def _passage_score(position: int, query: Query) -> float:
    """A subject is named once and then talked about, so each term said nearby counts, once."""
    score = 0.0
    for term, found in query.postings.turns.items():
        first = bisect_left(found, position - PASSAGE_REACH)
        if first < len(found) and found[first] <= position + PASSAGE_REACH:
            score += query.weights[term]
    return PASSAGE_WEIGHT * score


def _boost(row: Row, named: set[str]) -> float:
    """Prefer the person asked about, or else any person to the bot, and turns that gave a fact."""
    if named:
        speaker = NAMED_SPEAKER_BOOST if row.name in named else 1
    else:
        speaker = 1 if isinstance(row, TurnRow) and not row.from_person else PERSON_BOOST
    return speaker * (CITED_BOOST if isinstance(row, TurnRow) and row.facts else 1)


def _scaled(scores: Mapping[Row, float]) -> dict[Row, float]:
    best = max(scores.values(), default=0) or 1
    return {row: score / best for row, score in scores.items()}
