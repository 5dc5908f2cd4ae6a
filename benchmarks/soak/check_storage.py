"""Checks of what is stored and what the model was shown. Each yields the faults that it finds."""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.soak.evidence import DUE_TIMES, Document, Evidence
from benchmarks.soak.journal import marks

OWED_BY_A_CHAT = ("outbox", "commands", "segment", "backlog", "reply_lease", "memory_lease")


def messages_are_kept(evidence: Evidence) -> Iterator[str]:
    buffered = [(c["_id"], entry) for c in evidence.db["chat_buffers"] for entry in c["messages"]]
    archived = [(turn["chat_id"], turn) for turn in evidence.db["archived_turns"]]
    places = [_turns_by_tag(buffered), _turns_by_tag(archived)]
    for said in evidence.journal.said:
        copies = [copy for place in places for copy in place[said.tag]]
        if said.expects == "ignoring":
            if copies:
                yield f"{said.tag} should have been ignored, and is stored"
        elif not copies and said.tag not in evidence.erased:
            yield f"{said.tag} in chat {said.chat} is in neither the buffer nor the archive"
        elif any(len(place[said.tag]) > 1 for place in places):
            yield f"{said.tag} in chat {said.chat} is stored twice"
        for chat, turn in copies:
            right = (chat, turn["sender_id"]) == (said.chat, said.author)
            if not right or not turn["content"].endswith(said.text):
                yield f"{said.tag} is stored with the wrong chat, author or text"


def facts_are_stored_once(evidence: Evidence) -> Iterator[str]:
    homes = defaultdict(list)
    for owner, item in _items(evidence):
        facts = marks(item["content"], "f")
        if not facts:
            yield f"{owner} has an item that nobody stated: {item['content']}"
        for fact in facts:
            homes[fact].append((owner, item["scope"]))
    for said in evidence.journal.said:
        if said.fact and said.fact not in evidence.erased:
            home = (said.fact_owner, "private" if said.chat > 0 else str(said.chat))
            if homes[said.fact] != [home]:
                yield f"{said.fact} belongs once under {home}, and is under {homes[said.fact]}"


def nothing_erased_is_back(evidence: Evidence) -> Iterator[str]:
    for collection, documents in evidence.db.items():
        for document in documents:
            for mark in evidence.erased.keys() & marks(repr(document).replace("\\n", " ")):
                yield f"{mark} was erased, and is in {collection} {document['_id']}"
    for asked in evidence.journal.asked:
        for mark in evidence.erased.keys() & asked.shown:
            if asked.by.began > evidence.erased[mark].confirmed_at:
                yield f"{mark} was erased, and is in a later {asked.kind} prompt"


def secrets_stay_in_their_chat(evidence: Evidence) -> Iterator[str]:
    origin = evidence.origin
    for asked in evidence.journal.asked:
        for chat in {origin[mark].chat for mark in asked.about}:
            for mark in asked.shown:
                # A private reply may draw on what its own person said in a group.
                own = asked.kind == "reply" and origin[mark].author == chat
                if origin[mark].chat != chat and not own:
                    yield f"{mark} of chat {origin[mark].chat} is in a prompt for chat {chat}"
    for sent in evidence.journal.sent:
        for mark in marks(sent.text):
            if sent.chat not in (origin[mark].chat, origin[mark].author):
                yield f"{mark} of chat {origin[mark].chat} was sent to chat {sent.chat}"
    for mark in marks(evidence.journal.logs_and_jobs):
        yield f"{mark} is in a log or on a queue"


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
        # A reminder that has come is history only, and is never archived.
        entries = [entry for entry in chat["messages"] if not entry["content"].startswith("⏰ r")]
        if any(entry.get("owed") or not entry.get("archived") for entry in entries):
            yield f"chat {chat['_id']} has an entry that is still to be answered or archived"


def _turns_by_tag(turns: list[tuple[int, Document]]) -> defaultdict[str, list]:
    found = defaultdict(list)
    for chat, turn in turns:
        for tag in marks(turn["content"], "m") if turn["role"] == "user" else ():
            found[tag].append((chat, turn))
    return found


def _items(evidence: Evidence) -> Iterator[tuple[int, Document]]:
    """Live or shed. One that was merged lives on in what replaced it."""
    for profile in evidence.db["user_profiles"]:
        yield from ((profile["_id"], fact) for fact in profile.get("facts", []))
    for row in evidence.db["archived_items"]:
        if row["reason"] != "merged":
            yield row["owner_id"], row["item"]
