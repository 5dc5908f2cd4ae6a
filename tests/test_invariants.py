"""Seeded runs of everything in any order, checked against the product's two promises."""

import json
import random
import re

import pytest

from tests.support.bot import DAY, HOUR
from tests.support.model import DOWN, completion, usual_answer
from tests.support.updates import GROUP, ILKA, TOMAS
from thinkmate_core.domain.jobs import Job

OTHER_GROUP = -1007009
BUDGET = 400
BAD = [
    DOWN,
    "{}",
    "not json",
    {"merged": [{"content": "x", "replaces": ["?"]}]},
    completion("{", "length"),
]


def marks(text):
    return set(re.findall(r"zq\d+x", text))


def meddling(rng):
    """A model that merges, drops and echoes all that it is shown, and often answers badly."""

    def upkeep(call):
        if rng.random() < 0.25:
            return rng.choice(BAD)
        items = rng.sample(call.data["items"], min(3, len(call.data["items"])))
        everything = " ".join(sorted(marks(call.raw)))[:120] or "nothing"
        content = " ".join(item["text"] for item in items[:2])
        return {
            "merged": [{"replaces": [item["id"] for item in items[:2]], "content": content}],
            "outdated": [item["id"] for item in items[2:]],
            "profile_summary": everything,
            "insights": [everything],
        }

    def extraction(call):
        if rng.random() < 0.2:
            return DOWN
        known = call.data["memory"]["facts"]
        source = next(line["n"] for line in call.data["transcript"] if line["role"] == "user")
        removed = [{"content": rng.choice(known), "sources": [source]}] if known else []
        return usual_answer(call) | {"removed_facts": removed if rng.random() < 0.4 else []}

    return {"compression": upkeep, "consolidation": upkeep, "extraction": extraction}


def configure(bot, rng):
    bot.configure(
        USER_MEMORY_BUDGET_CHARS=BUDGET,
        CONSOLIDATION_MIN_ITEMS=2,
        CHAT_BUFFER_TRIM=2,
        LLM_MAX_RETRIES=0,
        REPLY_QUEUE_URL="",
        MEMORY_QUEUE_URL="",
    )
    bot.model.always |= meddling(rng)


def items_of(bot):
    profile = bot.profile()
    archived = [row["item"] for row in bot.db.archived_items.find({"owner_id": ILKA})]
    leaving = [retired["item"] for retired in profile.get("retiring", [])]
    return {item["id"]: item for item in [*profile.get("facts", []), *leaving, *archived]}


@pytest.mark.parametrize("seed", range(4))
def test_only_its_owner_destroys_a_memory_and_nothing_forgotten_returns(bot, seed):
    rng = random.Random(seed)
    configure(bot, rng)
    bot.model.always["reply"] = {"reply": "ok"}
    known, forgotten, done = {}, set(), set()
    actions = (
        ["say"] * 6 + ["extract"] * 4 + ["consolidate", "pin", "undo", "forget"] * 2 + ["reset"]
    )
    for step in range(70):
        action, allowed_to_go = rng.choice(actions), set()
        facts = bot.profile().get("facts", [])[:10]
        if action == "say":
            for number in range(3 * step, 3 * step + 3):
                bot.send(f"fact: Has the rather long-winded thing zq{number}x")
        elif action == "extract":
            death = bot.dying_after(rng.choice([1000, rng.randrange(1, 12)]), ["update"])
            with death.if_reached():
                bot.clock.advance(HOUR)
                bot.run_job(Job(kind="extract", id=ILKA))
            if death.fired:
                done.add("death")
        elif action == "consolidate":
            bot.clock.advance(DAY)
            bot.scan_consolidations()
            bot.sweep()
        elif action == "undo":
            bot.send("/undo")
        elif action == "reset":
            allowed_to_go = marks(bot.everything_stored())
            forgotten |= allowed_to_go
            bot.send("/reset confirm")
        elif facts:
            number = rng.randrange(len(facts))
            bot.send("/profile")
            if action == "forget":
                allowed_to_go = marks(facts[number]["content"])
                forgotten |= allowed_to_go
                bot.send(f"/forget {number + 1}")
            elif not facts[number]["pinned"]:
                bot.press(f"📌 Pin {number + 1}")
        done.add(action)

        now = items_of(bot)
        lost = [item for id_, item in known.items() if id_ not in now]
        assert all(marks(item["content"]) & allowed_to_go for item in lost), (step, action)
        assert not marks(bot.everything_stored()) & forgotten, (step, action)
        known = now

    for call in bot.model.calls("reply"):
        assert len(call.messages[0]["content"].partition('("Ilka")\n')[2]) <= BUDGET
    assert done >= {*actions, "death"} - {"reset"}
    assert bot.model.calls("consolidation")
    assert bot.model.calls("compression")
    assert forgotten


@pytest.mark.parametrize("seed", range(4))
def test_no_secret_reaches_a_group_unless_its_owner_shares_it(bot, seed):
    rng = random.Random(seed)
    configure(bot, rng)
    bot.model.always["reply"] = lambda call: {
        "reply": "I know " + " ".join(sorted(marks(call.raw)))
    }
    private, sharing, shared = {ILKA: set(), TOMAS: set()}, set(), set()
    for step in range(80):
        person, action = rng.choice([ILKA, TOMAS]), rng.randrange(10)
        calls, sent = len(bot.model.log), len(bot.telegram.texts(GROUP))
        bot.clock.advance(61)
        if action < 2:
            private[person].add(f"zq{step}x")
            bot.send(f"fact: Hides the thing zq{step}x", by=person)
        elif action == 2:
            bot.send(f"@mate_bot fact: Hides elsewhere zq{step}x", by=person, to=OTHER_GROUP)
        elif action < 6:
            bot.send(f"@mate_bot what thing do I hide; fact: Is open {step}", by=person, to=GROUP)
        elif action == 6:
            bot.send(
                rng.choice(["/profile", "/groupmemory", "/recall thing", "/why 1"]),
                by=person,
                to=GROUP,
            )
        elif action == 7 and seed % 2:
            sharing ^= {person}
            bot.send(f"/share {'on' if person in sharing else 'off'}", by=person)
        else:
            bot.clock.advance(DAY)
            bot.sweep()
            bot.scan_consolidations()

        may_see = private[person] if 3 <= action < 6 and person in sharing else set()
        for call in bot.model.log[calls:]:
            # Only the group under test has "Is open" in it; a direct chat may know of that too.
            in_the_group = "Is open" in call.raw and (
                call.kind == "group_extraction"
                or "This is a group" in call.raw
                or call.kind in ("compression", "consolidation")
            )
            if in_the_group:
                assert marks(call.raw) <= (may_see if call.kind == "reply" else set()), (
                    step,
                    call.kind,
                )
        said = marks(json.dumps(bot.telegram.texts(GROUP)[sent:]))
        assert said <= may_see, step
        shared |= said

    assert bool(shared) == bool(seed % 2)
    assert all(marks(json.dumps(bot.facts(person))) or bot.retired(person) for person in private)
    assert bot.model.calls("group_extraction")
