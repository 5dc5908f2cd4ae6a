"""Runs every check, and prints the verdict."""

from collections.abc import Mapping

from benchmarks.soak import check_storage
from benchmarks.soak.check_answers import Answers
from benchmarks.soak.evidence import Evidence

EXAMPLES = 5


def judge(evidence: Evidence) -> bool:
    journal, answers = evidence.journal, Answers(evidence)
    findings = {
        "each message is answered or rightly ignored": answers.messages_are_answered(),
        "each command is answered": answers.commands_are_answered(),
        "each reply arrives whole": answers.replies_arrive_whole(),
        "repeats come only from the documented window": answers.repeats_are_in_the_window(),
        "each change happens once, as its receipt says": answers.changes_happen_once(),
        "each message is in the buffer or the archive": check_storage.messages_are_kept(evidence),
        "each fact is stored once, under its owner": check_storage.facts_are_stored_once(evidence),
        "nothing erased is back": check_storage.nothing_erased_is_back(evidence),
        "no secret leaves its chat": check_storage.secrets_stay_in_their_chat(evidence),
        "no work is still owed": check_storage.no_work_is_owed(evidence),
    }
    faults = {promise: list(dict.fromkeys(found)) for promise, found in findings.items()}
    sizes = {
        "messages": len(journal.said),
        "facts planted": sum(bool(said.fact) for said in journal.said),
        "erasures": len(journal.erased),
        "model calls": len(journal.asked),
        "parts sent": len(journal.sent),
    }
    _print_counts("Traffic", sizes)
    _print_counts("Faults", dict(sorted(journal.faults.items())))
    _print_counts("Outcomes", dict(sorted(answers.counts.items())))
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
