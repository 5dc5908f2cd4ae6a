"""Counts that do not depend on the machine: database commands and prompt characters."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.speed.desk import FACTS, Desk, desk_on
from benchmarks.speed.figures import Figure, require
from tests.support.archives import found
from tests.support.faults import WRITES
from tests.support.updates import GROUP, ILKA

SAMPLES = 10
SMALL_TALK = [
    "Morning! I slept badly, the neighbours were at it until two.",
    "I suppose I could knock and ask them nicely this evening.",
    "Anyway, I have a free afternoon and no idea what to do with it.",
    "Too cold for that. Something indoors, and not too expensive?",
    "That could work. Should I ask my sister to come along?",
    "All right, I will ring her now.",
]
USUAL_REPLY = "That sounds like a lot for one morning. What would make the rest of today easier?"


def commands(uri: str) -> Iterator[Figure]:
    """Both steps together, by mongod's own counters. Each figure is the worst of its samples."""
    with desk_on(uri) as desk:
        desk.configure(LLM_EMBEDDING_MODEL="small")
        questions = desk.give_a_past(ILKA, turns=200)[:SAMPLES]
        desk.idle()
        desk.db.llm_audit_log.delete_many({})
        yield _worst("Database commands a reply, with embeddings", _replies(desk, questions), 14)
        require(desk.db.llm_audit_log.count_documents({}) == 2 * SAMPLES, "both calls' audit rows")
    with desk_on(uri) as desk:
        replies = _replies(desk, desk.give_a_past(ILKA, turns=200)[:SAMPLES])
        require(desk.db.llm_audit_log.count_documents({}) == SAMPLES, "audit rows")
        require(desk.db.metrics_state.find_one() and desk.db.token_usage.find_one(), "counters")
        yield _worst("Database commands a reply", replies, 12)

        desk.send("the first message makes the chat's document", to=GROUP)
        calls, ignored = len(desk.model.log), []
        for text in SMALL_TALK * 4:
            with desk.counting_commands() as names:
                desk.send(text, to=GROUP)
            ignored.append(names)
        require(len(desk.buffer(GROUP)) == len(ignored) + 1, "storing the group's messages")
        jobs = len(desk.take_jobs())
        yield _worst("Database commands an ignored group message", ignored, 2)
        yield Figure("Queue messages for ignored group messages", jobs, 0, f"{len(ignored)} sent")
        yield Figure("Model calls for ignored group messages", len(desk.model.log) - calls, 0)


def _replies(desk: Desk, questions: list[str]) -> list[list[str]]:
    """Each comes at once and so in one frame. A later frame costs a read, to watch for Stop."""
    samples = []
    for question in questions:
        calls = len(desk.model.calls("reply"))
        with desk.counting_commands() as names:
            require(desk.say(question), "a reply")
        require(len(desk.model.calls("reply")) == calls + 1, "one model call")
        require(desk.model.calls("reply")[-1].context.get("recalled"), "recall")
        samples.append(names)
    return samples


def searches(uri: str) -> Iterator[Figure]:
    with desk_on(uri) as desk:
        questions = desk.give_a_past(ILKA, turns=300)[:SAMPLES]
        yield _worst("Database commands a search by words", _searches(desk, questions), 2)
    with desk_on(uri) as desk:
        desk.configure(LLM_EMBEDDING_MODEL="small")
        questions = desk.give_a_past(ILKA, turns=300)[:SAMPLES]
        desk.idle()
        require(desk.db.archived_turns.find_one({"embedded_with": "small"}), "embedding")
        yield _worst("Database commands a search by meaning too", _searches(desk, questions), 3)


def _searches(desk: Desk, questions: list[str]) -> list[list[str]]:
    """Reads. The writes that audit and cap an embedding are in the figure for a whole reply."""
    samples = []
    for question in questions:
        with desk.counting_commands() as names:
            require(found(desk, question), "a hit")
        samples.append([name for name in names if name not in WRITES])
    return samples


def prompt(uri: str) -> Iterator[Figure]:
    with desk_on(uri) as desk:
        desk.model.always["reply"] = USUAL_REPLY
        desk.teach(*FACTS)
        desk.say("/new")
        for text in SMALL_TALK:
            desk.say(text)
            desk.clock.advance(90)
        calls = desk.model.calls("reply")[-len(SMALL_TALK) :]
        require(all(fact in calls[-1].text for fact in FACTS), "20 facts in the prompt")
    size = sum(len(message["content"]) for message in calls[-1].messages)
    schema = len(json.dumps(calls[-1].body["tools"]))
    recalled = sum(map(len, calls[-1].context.get("recalled", [])))
    history = len(calls[-1].messages) - 2
    detail = f"{history} turns of history, {recalled} recalled, {schema} of tool schemas"
    yield Figure(
        "Prompt characters, with 20 facts and a short history", size + schema, 9000, detail
    )
    yield Figure("The same, without the tool schemas", size, 6000)
    broken = sum(
        earlier.messages[:-1] != later.messages[: len(earlier.messages) - 1]
        for earlier, later in pairwise(calls)
    )
    measure = "Prompts that, less their newest turn, are no prefix of the next"
    yield Figure(measure, broken, 0, f"of {len(calls) - 1}")


def _worst(measure: str, samples: list[list[str]], target: int) -> Figure:
    worst = max(samples, key=len)
    detail = ", ".join(f"{count} {name}" for name, count in Counter(worst).items())
    return Figure(measure, len(worst), target, detail)
