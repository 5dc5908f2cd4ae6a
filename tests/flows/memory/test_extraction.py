"""Learning from a direct chat."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.support.bot import DAY, HOUR
from tests.support.faults import at_every_step
from tests.support.legacy import MIRA, load_documents
from tests.support.model import DOWN, completion
from tests.support.server import Http
from tests.support.updates import ILKA, TOMAS
from thinkmate_core.domain.jobs import Job
from thinkmate_core.flows.operating.health import health
from thinkmate_functions import maintenance
from thinkmate_ops.events import Context, sqs_event

EXTRACT = Job(kind="extract", id=ILKA)
MOOD = {"emotional_state": {"mood": "Glad", "intensity": 0.7, "trigger": "honey"}}


def fact(text, *sources):
    return {"category": "personal", "content": text, "sources": list(sources or [1])}


def extracting(bot, text, answer):
    bot.say(text)
    bot.model.script("extraction", answer)
    bot.idle()


def test_what_is_said_is_remembered_after_a_restart(bot):
    bot.configure(CHAT_BUFFER_TRIM=0, RECALL_BUDGET_CHARS=0)
    bot.teach("Keeps bees")
    bot.configure()
    bot.say("what do I do?")

    assert "Keeps bees" in bot.model.calls("reply")[-1].messages[0]["content"]
    [item] = bot.profile()["facts"]
    source = bot.db.archived_turns.find_one({"message_id": item["source_message_ids"][0]})
    assert source["content"] == "fact: Keeps bees"
    assert (item["scope"], item["pinned"], item["confidence"]) == ("private", False, 1.0)
    assert bot.profile()["format_version"] == bot.chat()["format_version"] == 1


def test_a_newcomer_is_extracted_early_and_the_newest_entries_stay(bot):
    bot.model.always["reply"] = {"reply": "ok"}
    for number in range(4):
        bot.say(f"fact: Number {number}; " + "x" * 190)
    assert bot.model.calls("extraction") == []

    bot.say("y" * 200)
    assert bot.facts() == ["Number 0"]
    assert len(bot.buffer()) == 8
    assert len(bot.archive()) == 2


def test_an_established_profile_waits_for_the_higher_threshold(bot):
    bot.configure(NEW_USER_MEMORY_THRESHOLD=1)
    bot.say("/remember Keeps bees")
    bot.model.always["reply"] = {"reply": "ok"}
    for _ in range(7):
        bot.say("x" * 500)
    assert bot.model.calls("extraction") == []

    bot.say("x" * 500)
    assert len(bot.model.calls("extraction")) == 1


def test_idle_entries_are_extracted_once_and_stay_as_history(bot):
    bot.say("fact: Keeps bees")
    bot.wait(1700)
    assert bot.facts() == []

    bot.wait(101)
    bot.idle()
    assert bot.facts() == ["Keeps bees"]
    assert bot.buffer() == bot.archive() == ["fact: Keeps bees", "re: fact: Keeps bees"]
    assert len(bot.model.calls("extraction")) == 1


def test_every_kind_of_thing_is_learned_updated_and_removed(bot):
    event = {"description": "Harvests honey", "event_date": "2027-06", "significance": "Major"}
    extracting(
        bot,
        "lots of news",
        MOOD
        | {
            "new_facts": [fact("Lives in Graz"), fact("Smokes"), fact("  lives  IN graz")],
            "new_beliefs": [{"content": "Bees matter", "sources": [1]}],
            "new_events": [event | {"emotional_context": "proud", "sources": [1]}],
            "communication_style": "terse",
            "gender": "female",
        },
    )
    moved = {"old_content": "LIVES in  Graz", "new_content": "Lives in Porto", "sources": [1]}
    renamed = {"old_description": "harvests honey", "new_description": "Harvests heather honey"}
    extracting(
        bot,
        "more news",
        {
            "updated_facts": [moved],
            "removed_facts": [fact("smokes")],
            "updated_events": [renamed | {"event_date": None, "sources": [1]}],
            "gender": None,
        },
    )

    profile = bot.profile()
    assert bot.facts() == ["Lives in Porto"]
    assert profile["beliefs"][0]["content"] == "Bees matter"
    [kept] = profile["events"]
    assert kept["description"] == "Harvests heather honey"
    assert (kept["event_date"], kept["significance"]) == ("2027-06", "major")
    assert kept["emotional_context"] == "proud"
    assert (profile["gender"], profile["communication_style"]) == ("female", "terse")
    assert [mood["mood"] for mood in profile["mood_history"]] == ["glad"]
    assert bot.retired() == {
        "Lives in Graz": "updated",
        "Smokes": "removed",
        "Harvests honey (2027-06, major, proud)": "updated",
    }


def test_mood_history_is_capped(bot):
    bot.configure(MAX_MOOD_HISTORY=2)
    for mood in ("sad", "calm", "glad"):
        extracting(bot, mood, {"emotional_state": {"mood": mood, "intensity": 7}})

    assert [(m["mood"], m["intensity"]) for m in bot.profile()["mood_history"]] == [
        ("calm", 1),
        ("glad", 1),
    ]


def test_a_wrong_removal_can_be_undone_and_never_takes_a_pinned_or_a_near_item(bot):
    bot.say("/remember Is allergic to walnuts")
    bot.teach("Lives in Graz", "Drives a van")
    linz = {"old_content": "Lives in Linz", "new_content": "Lives in Porto", "sources": [1]}
    removals = [fact("Is allergic to walnuts"), fact("Drives a van")]
    extracting(
        bot, "walnuts still, and Porto", {"removed_facts": removals, "updated_facts": [linz]}
    )
    assert bot.facts() == ["Is allergic to walnuts", "Lives in Graz", "Lives in Porto"]

    [answer] = bot.say("/undo")
    assert "Restored: Drives a van" in answer
    assert bot.facts() == ["Is allergic to walnuts", "Lives in Graz", "Drives a van"]


@pytest.mark.parametrize("sources", [[], [2], [99], [0], [-1]])
def test_an_item_that_cites_no_words_of_its_owner_is_dropped(bot, sources):
    bot.model.script("reply", {"reply": "you must be a night-shift nurse!"})
    nurse = {"category": "work", "content": "Is a night-shift nurse", "sources": sources}
    extracting(bot, "what should I cook?", {"new_facts": [nurse]})

    assert bot.facts() == []
    schema = bot.model.calls("extraction")[0].body["response_format"]["json_schema"]["schema"]
    assert schema["$defs"]["NewFact"]["properties"]["sources"]["items"]["enum"] == [1]


def test_dates_are_their_own_day_and_impossible_ones_become_null(bot):
    bot.clock.set(datetime(2026, 12, 26, 3, 30, tzinfo=UTC))
    bot.say("/timezone America/Los_Angeles")
    bot.say("dentist tomorrow morning")
    dates = ("2026-12-26", "2026-02-30", "next week", "2026-13")
    events = [{"description": date, "event_date": date, "sources": [1]} for date in dates]
    bot.model.script("extraction", {"new_events": events})
    bot.wait(3 * DAY)

    assert bot.model.calls("extraction")[0].data["transcript"][0]["date"] == "Friday 2026-12-25"
    assert [e["event_date"] for e in bot.profile()["events"]] == ["2026-12-26", None, None, None]


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "Notes on {hobbies}: %s Done!"])
def test_json_that_is_fenced_or_wrapped_is_read(bot, wrapping):
    extracting(bot, "bees", wrapping % json.dumps({"new_facts": [fact("Keeps bees")]}))

    assert bot.facts() == ["Keeps bees"]


@pytest.mark.parametrize(
    "answer",
    [
        completion('{"new_facts":[{"content":"Keeps bees","sources":[1]},{"content":"Te', "length"),
        '{"new_facts":[{"content":"Keeps bees","sources":[1]},{"content":"Teaches at',
        '{"facts": ["Keeps bees"]}',
        completion(None, "content_filter"),
        completion(""),
        Http(200, {"choices": None, "error": {"code": 502}}),
    ],
)
def test_a_failed_extraction_changes_and_trims_nothing_and_is_retried(bot, answer):
    bot.configure(CHAT_BUFFER_TRIM=0)
    extracting(bot, "fact: Keeps bees", answer)
    assert bot.facts() == []
    assert len(bot.buffer()) == 2

    bot.wait(29)
    assert bot.facts() == []
    bot.wait(2)
    assert bot.facts() == ["Keeps bees"]
    assert bot.buffer() == []


def test_an_outage_only_delays_and_the_buffer_stays_bounded(bot):
    bot.configure(CHAT_BUFFER_HARD_CAP=10, CHAT_BUFFER_TRIM=2, LLM_MAX_RETRIES=0)
    bot.model.always["extraction"] = DOWN
    for number in range(12):
        bot.say(f"fact: Number {number}")
        assert len(bot.buffer()) <= 10
    for _ in range(8):
        bot.wait(HOUR)
    assert bot.flow(health).parked_turns == 0

    bot.model.always.clear()
    bot.wait(HOUR)
    assert bot.facts() == [f"Number {number}" for number in range(12)]


def test_a_turn_that_the_model_cannot_take_is_parked_and_holds_up_nothing(bot):
    refuse = Http(400, {"error": {"message": "flagged"}})
    bot.model.always["reply"] = {"reply": "ok"}
    bot.model.always["extraction"] = lambda call: refuse if "Poison" in call.text else None
    bot.teach("Before", "Poison", "After")
    for _ in range(10):
        bot.wait(120)

    assert bot.facts() == ["Before", "After"]
    assert bot.flow(health).parked_turns == 1
    calls = len(bot.model.calls())
    bot.wait(DAY)
    assert len(bot.model.calls()) == calls + 1

    bot.model.always.pop("extraction")
    bot.wait(DAY)
    assert bot.facts() == ["Before", "After", "Poison"]
    assert bot.flow(health).parked_turns == 0


def test_an_entry_that_is_owed_a_reply_is_never_trimmed(bot):
    bot.configure(CHAT_BUFFER_TRIM=0)
    bot.send("fact: Keeps bees")
    bot.clock.advance(HOUR)
    assert bot.run_job(EXTRACT)

    assert bot.buffer() == ["fact: Keeps bees"]
    assert bot.wait(0) == ["re: fact: Keeps bees"]


def test_a_stalled_extraction_cannot_apply_twice_or_undo_a_newer_one(bot):
    bot.say("I live in Porto")
    bot.clock.advance(HOUR)
    finish = bot.held(EXTRACT, "extraction", MOOD | {"new_facts": [fact("Is living in Porto")]})
    bot.model.script("extraction", MOOD | {"new_facts": [fact("Lives in Porto")]})
    bot.wait(91)
    oslo = {"old_content": "Lives in Porto", "new_content": "Lives in Oslo", "sources": [1]}
    extracting(bot, "moved to Oslo", {"updated_facts": [oslo]})
    finish()

    assert bot.facts() == ["Lives in Oslo"]
    assert len(bot.profile()["mood_history"]) == 1


def test_a_message_that_arrives_during_extraction_is_not_trimmed(bot):
    bot.configure(CHAT_BUFFER_TRIM=0)
    bot.say("fact: First")
    bot.clock.advance(HOUR)
    finish = bot.held(EXTRACT, "extraction")
    bot.say("fact: Second")
    finish()

    assert bot.buffer() == ["fact: Second", "re: fact: Second"]
    bot.idle()
    assert bot.facts() == ["First", "Second"]


@pytest.mark.parametrize("fault", ["dying_after", "losing_acknowledgements"])
def test_a_job_that_fails_at_any_command_updates_its_owner_once(bot, fault):
    update = {"old_content": "Lives in Graz", "new_content": "Lives in Porto", "sources": [1]}
    for failure in at_every_step(getattr(bot, fault)):
        person = 2000 + failure.after
        bot.teach("Lives in Graz", by=person)
        bot.say("moved", by=person)
        bot.clock.advance(HOUR)
        bot.model.always["extraction"] = MOOD | {"updated_facts": [update]}
        with failure:
            bot.run_job(Job(kind="extract", id=person))
        bot.wait(91)
        bot.model.always.clear()

        assert bot.facts(person) == ["Lives in Porto"]
        assert bot.retired(person) == {"Lives in Graz": "updated"}
        assert len(bot.profile(person)["mood_history"]) == 1
        assert len(bot.archive(person)) == 4


def test_a_long_polling_buffer_is_extracted_with_one_generation_however_many_workers(bot):
    load_documents(bot.db)
    bot.clock.set(datetime(2027, 1, 1, tzinfo=UTC))
    bot.at_once(bot.post, [bot.updates.message(f"fact: N{n}", by=MIRA) for n in range(8)])
    bot.drain()
    bot.clock.advance(HOUR)
    assert all(bot.at_once(bot.run_job, [Job(kind="extract", id=MIRA)] * 8))

    assert bot.facts(MIRA)[7:] == [f"N{n}" for n in range(8)]
    assert len(bot.archive(MIRA)) == 10 + 8 + 1
    assert len(bot.buffer(MIRA)) == 8
    assert bot.profile(MIRA)["memory_generation"]


def test_no_retention_keeps_no_turns(bot):
    bot.configure(CONVERSATION_RETENTION_DAYS=0)
    bot.teach("Keeps bees")

    assert (bot.facts(), bot.archive()) == (["Keeps bees"], [])


def test_one_bad_record_fails_alone(bot):
    bot.say("fact: Keeps bees", by=TOMAS)
    bot.clock.advance(HOUR)
    event = sqs_event(["not a job", Job(kind="extract", id=TOMAS).model_dump_json()])

    result = maintenance.handler(event, Context("maintenance", 300))
    assert result == {"batchItemFailures": [{"itemIdentifier": "0"}]}
    assert bot.facts(TOMAS) == ["Keeps bees"]


@pytest.mark.parametrize("step", ["maintenance", "webhook"])
def test_neither_memory_work_nor_storing_a_message_imports_aiogram(bot, step):
    bot.configure(IDLE_EXTRACTION_SECS=0.001, MESSAGE_BATCH_DELAY_SECS=0)
    bot.send("fact: Keeps bees")
    events = {
        "maintenance": f"sqs_event([{EXTRACT.model_dump_json()!r}])",
        "webhook": f"http_event({json.dumps(bot.updates.message('hi'))!r}, 'webhook-secret')",
    }
    program = (
        f"import sys; from thinkmate_functions.{step} import handler;"
        "from thinkmate_ops.events import *;"
        f"handler({events[step]}, Context('f', 300)); sys.exit('aiogram' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], env=os.environ | bot.env, check=True)

    assert bot.facts() == ["Keeps bees"] if step == "maintenance" else "hi" in bot.buffer()


def test_undo_takes_back_a_wrong_gender_and_style_before_older_changes(bot):
    bot.teach("Keeps bees")
    bot.model.script("extraction", {"gender": "male", "communication_style": "Gruff"})
    bot.say("hm")
    bot.idle()
    assert "Gruff" in bot.say("/profile")[0]

    bot.say("/undo")

    assert (bot.profile()["gender"], bot.profile()["communication_style"]) == (None, "")
    assert bot.facts() == ["Keeps bees"]


def test_an_update_that_names_no_category_keeps_the_old_one(bot):
    new = {"content": "Is a nurse", "category": "work", "sources": [1]}
    update = {"old_content": "Is a nurse", "new_content": "Is a head nurse", "sources": [1]}
    for answer in ({"new_facts": [new]}, {"updated_facts": [update]}):
        bot.model.script("extraction", answer)
        bot.say("I am a nurse")
        bot.idle()

    [fact] = bot.profile()["facts"]
    assert (fact["content"], fact["category"]) == ("Is a head nurse", "work")


def test_an_item_without_a_word_is_not_stored(bot):
    bot.teach("???!", "Keeps bees")

    assert bot.facts() == ["Keeps bees"]
