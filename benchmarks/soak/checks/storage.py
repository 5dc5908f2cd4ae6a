"""Checks of what is stored. Each yields the faults that it finds."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from benchmarks.soak.checks.evidence import DUE_TIMES, Document, Evidence
from benchmarks.soak.journal import marks
from thinkmate_core.domain.chat.chat import LeaseName

OWED_BY_A_CHAT = (
    *("outbox", "commands", "segment", "backlog", "reminders", "discarded_documents"),
    *(f"{name}_lease" for name in get_args(LeaseName)),
)


def messages_are_kept(evidence: Evidence) -> Iterator[str]:
    buffered = [(c["_id"], entry) for c in evidence.db["chat_buffers"] for entry in c["messages"]]
    archived = [(turn["chat_id"], turn) for turn in evidence.db["archived_turns"]]
    places = [_turns_by_tag(buffered), _turns_by_tag(archived)]
    for said in evidence.journal.said:
        copies = [copy for place in places for copy in place[said.tag]]
        if said.expects == "ignoring":
            if copies:
                yield f"{said.tag} should have been ignored, and is stored"
        elif not copies and said.tag not in evidence.may_be_gone:
            yield f"{said.tag} in chat {said.chat} is in neither the buffer nor the archive"
        elif any(len(place[said.tag]) > 1 for place in places):
            yield f"{said.tag} in chat {said.chat} is stored twice"
        for chat, turn in copies:
            right = (chat, turn["sender_id"]) == (said.chat, said.author)
            if not right or not turn["content"].endswith(said.text):
                yield f"{said.tag} is stored with the wrong chat, author or text"


def facts_are_stored_once(evidence: Evidence) -> Iterator[str]:
    homes = defaultdict(list)
    for owner, item, why_gone in evidence.items():
        if not marks(item["content"], "fn"):
            yield f"{owner} has an item that nobody stated: {item['content']}"
        # One that was merged lives on in what replaced it.
        for fact in marks(item["content"], "f") if why_gone != "merged" else ():
            homes[fact].append((owner, item["scope"]))
    planted = {
        said.fact: [(said.fact_owner, "private" if said.chat > 0 else str(said.chat))]
        for said in evidence.journal.said
        if said.fact
    }
    for export in evidence.journal.exports:
        home = [(export.author, "private")] if export.agreed_at else []
        planted |= dict.fromkeys(export.facts, home)
    for fact, home in planted.items():
        is_excused = fact in evidence.may_be_gone or fact in evidence.disowned
        if homes[fact] != home and (homes[fact] or not is_excused):
            yield f"{fact} belongs under {home}, and is under {homes[fact]}"


def no_work_is_owed(evidence: Evidence) -> Iterator[str]:
    """Not by due times alone: work that has none would wait for ever."""
    signs = [
        *DUE_TIMES,
        *(("chat_buffers", field) for field in OWED_BY_A_CHAT),
        ("archived_turns", "pending"),
        ("user_profiles", "retiring"),
    ]
    for collection, field in signs:
        for document in evidence.db[collection]:
            if document.get(field):
                yield f"{collection} {document['_id']} still has {field}"
    for chat in evidence.db["chat_buffers"]:
        # A reminder that has come is history only, as is a reply that sharing informed.
        entries = [
            entry
            for entry in chat["messages"]
            if not entry["content"].startswith("⏰ r") and not entry.get("confidential")
        ]
        if any(entry.get("owed") or not entry.get("archived") for entry in entries):
            yield f"chat {chat['_id']} has an entry that is still to be answered or archived"


def _turns_by_tag(turns: list[tuple[int, Document]]) -> defaultdict[str, list]:
    found = defaultdict(list)
    for chat, turn in turns:
        for tag in marks(turn["content"], "m") if turn["role"] == "user" else ():
            found[tag].append((chat, turn))
    return found
