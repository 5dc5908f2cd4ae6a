"""Runs every check, and prints the verdict."""

from collections.abc import Mapping

from benchmarks.soak.checks import files, privacy, repeats, storage
from benchmarks.soak.checks.answers import Answers
from benchmarks.soak.checks.changes import Changes
from benchmarks.soak.checks.evidence import Evidence

EXAMPLES = 5


def judge(evidence: Evidence) -> bool:
    journal, answers = evidence.journal, Answers(evidence)
    changes = Changes(evidence, answers)
    findings = {
        "each message is answered or rightly ignored": answers.messages_are_answered(),
        "each command is answered": answers.commands_are_answered(),
        "each reply arrives whole": answers.replies_arrive_whole(),
        "repeats come only from the documented window": answers.repeats_are_in_the_window(),
        "only a repeat is ever deleted": repeats.only_repeats_are_deleted(evidence),
        "each receipt is true": changes.receipts_are_true(),
        "each change is made once": changes.changes_happen_once(),
        "each reminder comes once, as its receipt says": changes.reminders_come_once(),
        "each document is read once, and whole": files.documents_are_read_once(evidence, answers),
        "each export is imported once": files.exports_are_imported_once(evidence),
        "no upload is left in the bucket": journal.left_in_the_bucket,
        "each message is in the buffer or the archive": storage.messages_are_kept(evidence),
        "each fact is stored once, under its owner": storage.facts_are_stored_once(evidence),
        "nothing erased is back": privacy.nothing_erased_is_back(evidence),
        "no tool sees beyond its chat": privacy.tools_keep_to_their_chat(evidence),
        "no secret leaves its chat": privacy.secrets_stay_in_their_chat(evidence),
        "no work is still owed": storage.no_work_is_owed(evidence),
    }
    faults = {promise: list(dict.fromkeys(found)) for promise, found in findings.items()}
    sizes = {
        "messages": len(journal.said),
        "facts planted": sum(bool(said.fact) for said in journal.said)
        + sum(len(export.facts) for export in journal.exports if export.agreed_at),
        "erasures": len(journal.erased),
        "model calls": len(journal.asked),
        "parts sent": len(journal.sent),
    }
    _print_counts("Traffic", sizes)
    _print_counts("People", dict(sorted(journal.deeds.items())))
    _print_counts("Faults", dict(sorted(journal.faults.items())))
    _print_counts("Outcomes", dict(sorted(evidence.outcomes.items())))
    print("Checks")
    for promise, found in faults.items():
        print(f"  FAILED  {promise} ({len(found)})" if found else f"  ok      {promise}")
        for fault in found[:EXAMPLES]:
            print(f"            {fault}")
    return not any(faults.values())


def _print_counts(title: str, counts: Mapping[str, int]) -> None:
    print(title)
    for name, count in counts.items():
        print(f"  {count:6}  {name}")
