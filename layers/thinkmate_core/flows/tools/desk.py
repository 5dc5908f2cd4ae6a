"""What one turn's tools work on, and all that they have staged. None of it is stored yet."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from thinkmate_core.domain.changes import receipts
from thinkmate_core.domain.changes.kinds import (
    Change,
    MemoryChange,
    PreferenceChange,
    ZoneWait,
    new_zone,
)
from thinkmate_core.domain.changes.ledger import HeldCall
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import has_outside_text
from thinkmate_core.domain.messages.quoting import without_quotations
from thinkmate_core.domain.privacy.group_view import GroupView
from thinkmate_core.domain.privacy.matches import Matches
from thinkmate_core.domain.recall.hits import Hit
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.chat.lease import Holder
from thinkmate_core.flows.services import Services

MOST_CHANGES = 12

Result = dict[str, Any]


@dataclass
class Desk:
    services: Services
    holder: Holder
    asker: Asker
    person: Profile
    """The asker's, as the turn found it."""
    view: GroupView | None = None
    to_forget: Matches | None = None
    had_a_refusal: bool = False
    read_outside_text: bool = False
    """The model has been given a page, a document or an MCP result."""
    saw_outside_words: bool = False
    """An earlier forward or quotation is in its history, or has been recalled."""
    links: list[str] = field(default_factory=list)
    """The addresses that MCP results have listed."""
    held: list[HeldCall] = field(default_factory=list)
    document_ids: set[str] = field(default_factory=set)
    """Of the documents that the model has been shown any of."""

    @property
    def answers_outside_text(self) -> bool:
        return self.read_outside_text or has_outside_text(self.asker.said)

    @property
    def follows_outside_text(self) -> bool:
        """However long ago it was sent: unlike a change, what leaves the chat has no Undo."""
        return self.answers_outside_text or self.saw_outside_words

    @property
    def zone(self) -> str | None:
        """A group is not told it."""
        return next(filter(None, map(new_zone, reversed(self.asker.staged))), self.person.timezone)

    @property
    def shown_zone(self) -> str | None:
        return self.view.zone if self.view else self.zone

    @property
    def waits(self) -> bool:
        """For a confirm button: another's words may be behind it, or it would tell a secret."""
        said, staged = self.asker.said, self.asker.staged
        if any(e.off_record for e in said) and any(isinstance(c, MemoryChange) for c in staged):
            return True  # With memory off, only they can say that something is to be kept.
        texts = [c.after.text for c in staged if c.after and not isinstance(c, PreferenceChange)]
        return self.answers_outside_text or bool(self.view and self.view.would_tell(texts, said))

    def has_read(self, document_ids: Iterable[str]) -> None:
        self.document_ids.update(document_ids)
        self.read_outside_text |= bool(self.document_ids)

    def has_seen(self, hits: Iterable[Hit]) -> None:
        self.saw_outside_words |= any(
            hit.forwarded_from is not None or without_quotations(hit.text) != hit.text
            for hit in hits
        )

    def stage(self, change: Change) -> Result:
        if len(self.asker.staged) >= MOST_CHANGES:
            raise Denied("too_many_changes", limit=MOST_CHANGES)
        self.asker = replace(self.asker, staged=[*self.asker.staged, change])
        if isinstance(change, ZoneWait) and change.after:
            return {"status": "not set yet: it waits for their timezone. Ask where they live"}
        if self.waits:
            return {"status": "not done yet: they must press the Confirm button under your reply"}
        return {
            "status": "done",
            "receipt": receipts.line(change, self.services.texts.english, self.shown_zone),
        }
