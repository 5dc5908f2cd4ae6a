"""The HTTP step: what is acknowledged, and what is stored."""

import json

import pytest

from tests.support.bot import DAY
from tests.support.updates import ILKA, TOMAS
from thinkmate_core.flows.operating.setup import connect_telegram


def test_a_message_is_stored_and_queued_before_any_model_call(bot):
    bot.send("long day, talk to me")

    assert bot.buffer() == ["long day, talk to me"]
    assert bot.model.calls() == bot.telegram.attempts == []
    [job] = bot.take_jobs()
    assert "long day" not in job.model_dump_json()
    assert bot.run_job(job)
    assert bot.telegram.texts(ILKA) == ["re: long day, talk to me"]


@pytest.mark.parametrize("secret", [None, "", "wrong", "wébhook-secret"])
def test_a_wrong_secret_stores_nothing(bot, secret):
    assert bot.post(bot.updates.message("hello"), secret) == 403
    assert bot.chat() == {}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "not json",
        b"\xff\xfe",
        "[]",
        '{"update_id": 12, "some_future_kind": {}}',
        '{"update_id": 1, "message": {"text": "no chat"}}',
        pytest.param("[" * 200_000, id="deep"),
        pytest.param(json.dumps({"update_id": 1, "pad": "x" * 2**21}), id="huge"),
    ],
)
def test_what_can_never_succeed_is_acknowledged(bot, body):
    assert bot.post(body) == 200
    assert bot.db.chat_buffers.count_documents({}) == 0


@pytest.mark.parametrize(("depth", "answers"), [(200, ["re: hello"]), (201, [])])
def test_an_update_is_read_down_to_the_stated_depth(bot, depth, answers):
    inner = json.loads("[" * (depth - 1) + "]" * (depth - 1))

    assert bot.deliver(bot.updates.message("hello") | {"later_field": inner}) == answers


def test_a_failed_write_is_not_acknowledged_and_the_retry_works(bot):
    update = bot.updates.message("hello")
    with bot.dying_after(0, ["insert", "update"]):
        assert bot.post(update) == 503

    assert bot.deliver(update) == ["re: hello"]


def test_a_write_whose_acknowledgement_was_lost_counts_once(bot):
    bot.say("one")
    update = bot.updates.message("two")
    with bot.losing_acknowledgements():
        assert bot.post(update) == 503

    assert bot.deliver(update) == ["re: two"]
    assert bot.buffer() == ["one", "re: one", "two", "re: two"]


def test_an_update_sent_to_many_workers_is_answered_once(bot):
    update = bot.updates.message("long day")

    assert bot.at_once(bot.post, [update] * 8) == [200] * 8
    assert all(bot.at_once(bot.run_job, bot.take_jobs()))
    assert bot.deliver(update) == []

    assert bot.buffer() == ["long day", "re: long day"]
    assert len(bot.model.calls()) == bot.db.user_profiles.count_documents({}) == 1


def test_a_repeat_is_known_after_a_trim_many_later_updates_and_a_year(bot):
    bot.configure(CHAT_BUFFER_TRIM=0, RATE_LIMIT_MAX_REQUESTS=100)
    first = bot.send("first")
    bot.idle()
    bot.clock.advance(2 * 3600)
    for number in range(140):
        bot.send(f"later {number}")
    bot.wait(1)
    bot.wait(365 * DAY)

    assert bot.buffer() == []
    assert bot.deliver(first) == []
    assert bot.buffer() == []
    assert bot.archive().count("first") == 1


def test_update_ids_may_start_again_after_an_idle_week(bot):
    first = bot.updates.message("before")
    bot.deliver(first)
    bot.clock.advance(8 * DAY)

    again = bot.updates.message("after") | {"update_id": first["update_id"]}
    assert bot.deliver(again) == ["re: after"]


def test_updates_out_of_order_are_kept_in_telegrams_order(bot):
    one, two, three = (bot.updates.message(text) for text in ("1", "2", "3"))
    for update in (three, one, two):
        bot.post(update)
    bot.drain()

    assert bot.buffer() == ["1", "2", "3", "re: 3"]


def test_a_cold_worker_answers_an_old_retry(bot):
    update = bot.updates.message("still there?")
    bot.clock.advance(300)
    bot.configure()

    assert bot.deliver(update) == ["re: still there?"]


def test_a_lost_wake_up_is_found_by_the_sweep(bot):
    bot.send("hello")
    bot.take_jobs()

    assert bot.wait(60) == ["re: hello"]


def test_a_queue_that_is_down_still_lets_the_update_be_acknowledged(bot):
    bot.configure(REPLY_QUEUE_URL=bot.queues["reply"] + "-gone")
    bot.send("hello")
    bot.configure(REPLY_QUEUE_URL=bot.queues["reply"])

    assert bot.wait(60) == ["re: hello"]


def test_with_no_queue_the_reply_is_sent_before_the_handler_returns(bot):
    bot.configure(REPLY_QUEUE_URL="", MEMORY_QUEUE_URL="")
    bot.send("ping")

    assert bot.telegram.texts() == ["re: ping"]
    assert bot.db.llm_audit_log.count_documents({}) == 1


def test_cold_starts_do_no_set_up_and_hold_few_connections(bot):
    bot.flow(connect_telegram)
    bot.telegram.attempts.clear()
    created = bot.db.command("serverStatus")["connections"]["totalCreated"]
    updates = [bot.updates.message("hi", by=1000 + n, to=-1000 - n) for n in range(50)]

    with bot.counting_commands() as commands:
        assert set(bot.at_once(bot.post, updates)) == {200}

    assert "createIndexes" not in commands
    assert bot.telegram.attempts == []
    assert bot.db.command("serverStatus")["connections"]["totalCreated"] - created <= 50 * 4


def test_an_edit_corrects_the_entry_and_gets_no_reply(bot):
    update = bot.updates.message("my exam is on Monday")
    bot.deliver(update)
    first, second = (bot.updates.edit(update, f"my exam is on {d}") for d in ("Friday", "Tuesday"))

    assert bot.deliver(second) == bot.deliver(first) == []
    assert bot.buffer()[0] == "my exam is on Tuesday"


def test_an_edit_of_an_archived_turn_is_learned(bot):
    bot.configure(CHAT_BUFFER_TRIM=0)
    update = bot.send("nothing much")
    bot.idle()
    bot.idle()

    bot.deliver(bot.updates.edit(update, "fact: Keeps bees"))
    bot.wait(60)

    assert bot.archive()[0] == "fact: Keeps bees"
    assert bot.facts() == ["Keeps bees"]


def test_commands_that_are_edited_forwarded_or_for_another_bot_do_nothing(bot):
    origin = {"type": "hidden_user", "sender_user_name": "Someone", "date": 1}

    assert bot.deliver(bot.updates.edit(bot.updates.message("x"), "/help")) == []
    assert bot.say("/help", forward_origin=origin) == bot.say("/help@dice_bot") == []
    assert bot.buffer() == []


def test_one_bad_character_costs_that_character(bot):
    bot.model.script("reply", {"reply": "ok \ud83d then"})

    assert bot.say("half \ud83d pair \x00", name="An\udc00a") == ["ok \ufffd then"]
    assert bot.buffer()[0] == "half \ufffd pair \x00"


def test_strangers_and_bots_cost_no_call_and_leave_nothing(bot):
    bot.configure(ALLOWED_USER_IDS=f' "{ILKA}", 77 ', ALLOWED_CHAT_IDS="-5")
    robot = {"from": {"id": ILKA, "is_bot": True, "first_name": "R"}}

    assert bot.say("let me in", by=TOMAS) == bot.say("/start", by=TOMAS) == []
    assert bot.say("/export", by=TOMAS) == bot.say("beep", **robot) == []
    assert bot.say("@mate_bot hi", to=-6) == []
    assert bot.db.chat_buffers.count_documents({}) == len(bot.model.calls()) == 0
    assert bot.say("me?") == ["re: me?"]


def test_the_longest_telegram_message_is_taken_and_a_lower_limit_is_explained(bot):
    bot.model.script("reply", {"reply": "wow"})
    assert bot.say("🌋" * 4096) == ["wow"]

    bot.configure(MAX_INPUT_CHARS=10)
    [answer] = bot.say("x" * 11)
    assert "10 characters" in answer


def test_an_ordinary_burst_is_stored_whole_and_answered_together(bot):
    updates = [bot.updates.message(f"part {n}") for n in range(15)]
    bot.at_once(bot.post, updates)
    bot.drain()

    [call] = bot.model.calls("reply")
    assert all(f"part {n}" in call.text for n in range(15))
    assert bot.telegram.texts() == ["re: part 14"]


def test_a_flood_is_refused_with_one_warning_and_repeats_use_no_quota(bot):
    bot.configure(RATE_LIMIT_MAX_REQUESTS=1)
    first = bot.updates.message("first")
    bot.at_once(bot.post, [first] * 5)
    assert set(bot.at_once(bot.post, [bot.updates.message(str(n)) for n in range(30)])) == {200}

    assert len(bot.buffer()) == 12
    bot.drain()
    assert sum("more messages than I can take" in text for text in bot.telegram.texts()) == 1
    bot.clock.advance(61)
    assert bot.say("calm now") == ["re: calm now"]
