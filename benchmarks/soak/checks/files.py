"""Checks of documents and imports. Each yields the faults that it finds."""

import re
from collections import Counter
from collections.abc import Iterator

from benchmarks.soak.checks.answers import Answers
from benchmarks.soak.checks.evidence import PATIENCE_SECS, Evidence
from benchmarks.soak.checks.repeats import outside_the_window
from benchmarks.soak.journal import File, marks


def documents_are_read_once(evidence: Evidence, answers: Answers) -> Iterator[str]:
    stored = Counter(
        (token, row["chat_id"], clause)
        for row in evidence.db["passages"]
        for clause, token in re.findall(r"Clause (\d+)\.\s+The tenant of (\w+)", row["text"])
    )
    listed = Counter(
        (token, chat["_id"])
        for chat in evidence.db["chat_buffers"]
        for document in chat.get("documents", [])
        for token in marks(document["name"])
        if not document.get("file_id")
    )
    for file in (f for f in evidence.journal.files if f.paragraphs):
        token, said = file.token, file.message
        if token in evidence.erased:
            continue
        clauses = {(token, said.chat, str(number)): 1 for number in range(file.paragraphs)}
        found = {key: count for key, count in stored.items() if key[0] == token}
        if not found and not listed[token, said.chat] and _was_not_opened(evidence, file):
            continue
        if found != clauses or listed[token, said.chat] != 1:
            yield f"{token} is not stored whole and once: {len(found)} of {len(clauses)} clauses"
        calls = [a for a in evidence.journal.asked if a.kind == "reply" and said.tag in a.about]
        if not any(token in call.shown for call in calls) and not answers.was_given_up(said.tag):
            yield f"{said.tag} was answered without its document"
        evidence.outcomes["documents read"] += 1


def exports_are_imported_once(evidence: Evidence) -> Iterator[str]:
    """What is learned from them is checked with the other facts."""
    rows = Counter(
        (fact, row["chat_id"])
        for row in evidence.db["archived_turns"]
        for fact in marks(row["content"], "f")
    )
    for export in evidence.journal.exports:
        chat, file, times = export.chat, export.file, int(export.agreed_at is not None)
        for fact in set(export.facts) - evidence.erased.keys():
            if rows[fact, chat] != times:
                yield f"{fact} of an export is archived {rows[fact, chat]} times, and not {times}"
        # An erasure or a block drops the notices that are waiting.
        span = (chat, export.at, export.at + 2 * PATIENCE_SECS)
        disturbed = evidence.erasure_in(*span) or evidence.block_of(*span)
        for key in ("import_found", "import_stored", "import_learned"):
            notices = [sent for sent in evidence.sent_to[chat] if sent.has(key)]
            yield from outside_the_window(evidence, notices, f"{key} in chat {chat}")
            owed = times
            if key == "import_found":  # An upload's question is in the app.
                owed = file and (times or not _was_not_opened(evidence, file))
            if owed and not notices and not disturbed:
                yield f"chat {chat} never got {key}"
        evidence.outcomes["exports imported" if file else "uploads imported"] += times


def _was_not_opened(evidence: Evidence, file: File) -> bool:
    said = file.message
    return evidence.block_of(said.chat, said.at, said.at + PATIENCE_SECS) or any(
        sent.has("document_not_fetched") and file.token in sent.fixed
        for sent in evidence.sent_to[said.chat]
    )
