"""The journal and the raw documents, with the look-ups that several checks need."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from pymongo.database import Database

from benchmarks.soak.journal import Erased, Journal, Sent, marks
from thinkmate_core.store import due

Document = dict[str, Any]

# The longest that an answer may take.
PATIENCE_SECS = 90
# The scans' own times come round for ever.
DUE_TIMES = [d for d in due.ALL if d not in (due.CONSOLIDATIONS, due.CHECKINS, due.FOLLOW_UPS)]


class Origin(NamedTuple):
    author: int
    chat: int
    at: float


@dataclass
class Evidence:
    journal: Journal
    db: defaultdict[str, list[Document]]
    outcomes: Counter[str] = field(default_factory=Counter)
    """What the checks found to be in order, or excused."""

    @classmethod
    def collect(cls, journal: Journal, db: Database) -> Self:
        names = db.list_collection_names()
        return cls(journal, defaultdict(list, {name: list(db[name].find()) for name in names}))

    @cached_property
    def origin(self) -> dict[str, Origin]:
        """Where each mark was first said."""
        journal = self.journal
        sources = [(said, [said.tag, said.fact]) for said in journal.said]
        sources += [(thing, [thing.token]) for thing in journal.things]
        sources += [(file.message, [file.token]) for file in journal.files]
        sources += [(export, export.facts) for export in journal.exports]
        return {
            mark: Origin(source.author, source.chat, source.at)
            for source, its_marks in sources
            for mark in filter(None, its_marks)
        }

    @cached_property
    def erased(self) -> dict[str, Erased]:
        """The marks that their author has forgotten or reset."""
        by_person = {erased.person: erased for erased in self.journal.erased}
        return {
            mark: erased
            for mark, origin in self.origin.items()
            if (erased := by_person.get(origin.author))
            and (mark in erased.marks if erased.marks else origin.at <= erased.pressed_at)
        }

    @cached_property
    def may_be_gone(self) -> set[str]:
        along = {tag for erased in self.journal.erased for tag in erased.along}
        # The request for a note states it, so it has to go with it.
        notes = (t for t in self.journal.things if t.kind == "note" and t.token in self.erased)
        asking = {thing.asks[0].tag for thing in notes if thing.asks[0].tag}
        # The note cites that request's batch, which a receipt with no words does not name.
        along |= asking | self._batched_with(asking)
        facts = {said.fact for said in self.journal.said if said.fact and said.tag in along}
        return {*self.erased, *along, *facts}

    @cached_property
    def disowned(self) -> set[str]:
        """After a note's Undo, nothing is learned from the batch that asked for it."""
        journal = self.journal
        undone = (t for t in journal.things if t.kind == "note" and t.asks[-1].by == "Undo")
        tags = self._batched_with({ask.tag for thing in undone for ask in thing.asks if ask.tag})
        return {said.fact for said in journal.said if said.fact and said.tag in tags}

    def _batched_with(self, tags: set[str]) -> set[str]:
        batches = (a.about for a in self.journal.asked if a.kind == "reply" and tags & {*a.about})
        return {tag for batch in batches for tag in batch}

    @cached_property
    def mentions(self) -> set[tuple[int, str]]:
        """A request to forget names in one chat what was said in another."""
        return {(said.chat, mark) for said in self.journal.said for mark in marks(said.text)}

    @cached_property
    def sent_to(self) -> defaultdict[int, list[Sent]]:
        found = defaultdict(list)
        for sent in self.journal.sent:
            found[sent.chat].append(sent)
        return found

    def items(self) -> Iterator[tuple[int, Document, str | None]]:
        """Each with its owner, and why it left their profile if it has."""
        for profile in self.db["user_profiles"]:
            yield from ((profile["_id"], fact, None) for fact in profile.get("facts", []))
        for row in self.db["archived_items"]:
            yield row["owner_id"], row["item"], row["reason"]

    def erasure_in(self, chat: int, since: float, until: float) -> bool:
        """Whether one of its members was erasing at some time between these."""
        return any(
            e.person in self._members[chat] and e.pressed_at <= until and since <= e.confirmed_at
            for e in self.journal.erased
        )

    def block_of(self, chat: int, since: float, until: float) -> bool:
        return any(
            b.person == chat and b.since <= until and since <= b.until for b in self.journal.blocked
        )

    @cached_property
    def _members(self) -> defaultdict[int, set[int]]:
        members = defaultdict(set)
        for said in self.journal.said:
            members[said.chat].add(said.author)
        return members
