"""One invocation, while the queue delivers nothing more."""

import asyncio
import threading
import time
from datetime import timedelta

import pytest

from tests.support.model import DOWN, calling, usual_answer
from tests.support.server import PATIENCE_SECS
from tests.support.updates import ILKA, TOMAS
from thinkmate_core.domain.jobs import MAX_HOPS, Job
from thinkmate_core.flows.jobs import run_job
from thinkmate_core.flows.replying import hosting
from thinkmate_functions import webhook
from thinkmate_ops.events import Context, sqs_event

NOBODY = Job(kind="reply", id=1, crowded=True)
"""Its own chat is owed nothing."""


def noticing(bot, method, chat_id):
    """Returns a function that waits until the Bot API gets that call."""
    came = threading.Event()

    def note(call):
        if call.params["chat_id"] == chat_id:
            came.set()

    def wait():
        assert came.wait(PATIENCE_SECS / 2), f"no {method} came"

    bot.telegram.always[method] = note
    return wait


def run_idle(bot, job=NOBODY):
    """A job with no work of its own, when those who wait have been neglected."""
    bot.clock.advance(hosting.NEGLECTED_SECS)
    return bot.run_job(job)


def run_with(bot, job, seconds):
    event = sqs_event([job.model_dump_json()])
    return not webhook.handler(event, Context("webhook", seconds))["batchItemFailures"]


def test_a_job_knows_whether_anyone_else_is_waiting(bot):
    for person in (ILKA, ILKA, TOMAS):
        bot.send("hello", by=person)
    assert [job.crowded for job in bot.take_jobs()] == [False, False, True]

    bot.sweep()
    assert [job.crowded for job in bot.take_jobs()] == [True, True]


def test_people_are_answered_while_the_jobs_own_call_hangs(bot):
    bot.send("first")
    finish = bot.held(Job(kind="reply", id=ILKA, crowded=True), "reply")
    answered = noticing(bot, "sendMessage", TOMAS)
    bot.send("second", by=TOMAS)
    answered()
    finish()
    bot.drain()  # Their own jobs come late.

    assert bot.telegram.texts() == ["re: second", "re: first"]
    assert len(bot.model.calls()) == 2
    assert "reply_lease" not in bot.chat(TOMAS)


def test_a_job_that_began_alone_looks_for_others_once_it_is_slow(bot, monkeypatch):
    monkeypatch.setattr(hosting, "ALONE_SECS", 0.1)
    bot.send("first")
    finish = bot.held(bot.take_jobs()[0], "reply")
    answered = noticing(bot, "sendMessage", TOMAS)
    bot.send("second", by=TOMAS)
    answered()
    finish()


def test_two_workers_share_a_crowd_and_answer_each_once(bot):
    people = range(600, 612)
    together = threading.Barrier(len(people), timeout=PATIENCE_SECS)
    bot.model.always["reply"] = lambda call: (together.wait(), usual_answer(call))[1]
    for person in people:
        bot.send(f"from {person}", by=person)
    bot.clock.advance(1)

    assert all(bot.at_once(bot.run_job, [NOBODY, NOBODY]))
    assert [bot.telegram.texts(p) for p in people] == [[f"re: from {p}"] for p in people]


def test_a_full_worker_shows_typing_and_still_sends_reminders(bot):
    bot.configure(CHATS_PER_WORKER=1)
    bot.act(calling("set_reminder", text="Stretch", in_minutes=5), by=600)
    bot.clock.advance(300)
    bot.send("first")
    bot.send("second", by=TOMAS, message_thread_id=7, is_topic_message=True)
    typed, reminded = noticing(bot, "sendChatAction", TOMAS), noticing(bot, "sendMessage", 600)
    finish = bot.held(Job(kind="reply", id=ILKA, crowded=True), "reply")
    typed(), reminded()
    assert "reply_lease" not in bot.chat(TOMAS)
    finish()

    assert bot.telegram.calls("sendChatAction", TOMAS)[0].params["message_thread_id"] == 7
    assert bot.telegram.texts(TOMAS) == ["re: second"]


def test_a_waiting_person_goes_before_an_older_retry(bot):
    bot.configure(CHATS_PER_WORKER=1, LLM_MAX_RETRIES=0)
    bot.model.script("reply", DOWN)
    bot.say("first")
    bot.clock.advance(60)
    bot.send("second", by=TOMAS)

    assert run_idle(bot)
    assert bot.telegram.texts()[1:] == ["re: second", "re: first"]


def test_a_retry_is_no_guest_if_its_hanging_would_shut_the_worker(bot):
    bot.configure(LLM_MAX_RETRIES=0)
    bot.model.script("reply", DOWN)
    bot.say("first")
    bot.clock.advance(60)
    bot.send("second", by=TOMAS)
    bot.clock.advance(1)

    assert run_with(bot, NOBODY, 90)
    assert bot.telegram.texts()[1:] == ["re: second"]
    assert bot.wait(0) == ["re: first"]


def test_a_job_with_no_work_leaves_a_new_message_to_those_who_are_waiting_anyway(bot):
    now = bot.clock.now()
    bot.clock.now = lambda: now + bot.clock.offset
    bot.send("hello")

    assert bot.run_job(NOBODY)
    assert bot.telegram.texts() == []
    assert run_idle(bot)
    assert bot.telegram.texts() == ["re: hello"]


def test_one_chats_failure_costs_the_others_nothing(bot):
    bot.send("hello")
    bot.send("hello", by=TOMAS)
    bot.db.user_profiles.insert_one({"_id": TOMAS, "facts": "damaged"})

    assert not run_idle(bot, Job(kind="reply", id=TOMAS, crowded=True))
    assert bot.telegram.texts(ILKA) == ["re: hello"]


def test_a_chat_that_cannot_be_read_costs_the_others_nothing(bot):
    bot.send("hello", by=TOMAS)
    bot.db.chat_buffers.update_one({"_id": TOMAS}, {"$set": {"reminders": "damaged"}})
    bot.send("first")
    finish = bot.held(Job(kind="reply", id=ILKA, crowded=True), "reply")
    answered = noticing(bot, "sendMessage", 600)
    bot.send("second", by=600)
    answered()
    finish()

    assert bot.telegram.texts() == ["re: second", "re: first"]


def test_a_host_that_has_stalled_does_not_take_over_from_itself(bot):
    bot.send("first")
    gate = bot.telegram.hold("sendMessage")
    worker = bot.in_background(bot.run_job, Job(kind="reply", id=ILKA, crowded=True))
    gate.wait_until_reached()
    bot.clock.advance(31)
    answered = noticing(bot, "sendMessage", TOMAS)
    bot.send("second", by=TOMAS)
    answered()
    gate.open()

    assert worker.result()
    assert bot.telegram.texts(ILKA) == ["re: first"]
    assert not bot.telegram.calls("deleteMessage")


def test_a_host_answers_after_an_erasure_while_the_voided_call_hangs(bot):
    bot.configure(
        THINK_EARLY="off", REPLY_LEASE_SECS=600, LLM_TIMEOUT_SECS=90, STREAM_REPLIES="off"
    )
    bot.send("first")
    finish = bot.held(Job(kind="reply", id=ILKA, crowded=True), "reply")
    bot.send("/reset confirm")
    asked_again = threading.Event()
    bot.model.script("reply", lambda _: asked_again.set())
    bot.send("second")
    assert asked_again.wait(PATIENCE_SECS / 2)
    finish()

    assert bot.telegram.texts()[-1] == "re: second"


def test_the_operator_is_told_how_many_guests_calls_failed(bot):
    channel = -1009
    bot.configure(LLM_MAX_RETRIES=0, MESSAGE_BATCH_DELAY_SECS=0, LOGS_CHANNEL_ID=channel)
    now = bot.clock.now()
    bot.clock.now = lambda: now + bot.clock.offset  # So that no retry falls due.
    bot.model.always["reply"] = DOWN
    for person in range(600, 603):
        bot.send("hello", by=person)

    assert run_idle(bot)
    bot.sweep()
    assert bot.telegram.texts(channel) == ["Model error in reply: ModelDown (×3)"]


def test_a_chat_that_may_be_killing_workers_is_nobodys_guest(bot):
    bot.send("poison")
    for _ in range(2):
        with bot.dying_after(0, ["update"]):
            assert run_idle(bot)
        bot.clock.advance(31)

    assert run_idle(bot)
    assert bot.telegram.texts() == []
    assert bot.wait(0) == ["re: poison"]


def test_the_last_hop_takes_no_guests(bot):
    bot.send("hello")

    assert run_idle(bot, NOBODY.model_copy(update={"hops": MAX_HOPS}))
    assert bot.telegram.texts() == []


def test_no_guest_is_taken_near_the_deadline(bot):
    bot.send("first")
    gate = bot.model.hold("reply")
    worker = bot.in_background(run_with, bot, Job(kind="reply", id=ILKA, crowded=True), 18)
    gate.wait_until_reached()
    time.sleep(1.5)  # A tenth of its time: even one that starts with too little is open so long.
    typed = noticing(bot, "sendChatAction", TOMAS)
    bot.send("second", by=TOMAS)
    typed()
    gate.open()

    assert worker.result()
    assert len(bot.model.calls()) == 1
    bot.drain()
    assert bot.telegram.texts(TOMAS) == ["re: second"]


def test_nothing_is_left_running_when_the_deadline_cuts_in(bot):
    bot.send("hello")
    bot.clock.advance(1)
    gate = bot.model.hold("reply")

    async def cut_short(services):
        job = asyncio.create_task(run_job(services, NOBODY))
        await asyncio.to_thread(gate.wait_until_reached)
        job.cancel()
        await asyncio.wait([job])
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert not bot.flow(cut_short)
    assert bot.wait(31) == ["re: hello"]


@pytest.mark.parametrize("text", ["hello", "/help"])
def test_sends_take_turns_whichever_worker_makes_them(bot, text):
    bot.configure(MESSAGE_BATCH_DELAY_SECS=0)
    now = bot.clock.now()
    bot.clock.now = lambda: now + bot.clock.offset  # Only sleeping moves it.
    for person in range(600, 606):
        bot.send(text, by=person)
    bot.sweep()
    bot.take_jobs()
    waited = timedelta(seconds=1 if text == "hello" else 0)
    bot.clock.advance(waited.total_seconds())
    bot.at_once(bot.run_job, [NOBODY, NOBODY])

    assert len(bot.telegram.texts()) == 6
    assert bot.db.request_counts.find_one("sends")["at"] - now >= waited + timedelta(seconds=5 / 25)
    assert bot.clock.offset >= waited + timedelta(seconds=5 / 25)


def test_a_reply_that_is_erased_while_it_waits_its_turn_is_not_sent(bot):
    bot.configure(MESSAGE_BATCH_DELAY_SECS=0)
    bot.send("a secret")
    sleep = bot.clock.sleep

    async def reset_meanwhile(seconds):
        if seconds:
            del bot.clock.sleep
            bot.in_background(bot.send, "/reset confirm").result()
        await sleep(seconds)

    def queue_ahead(_):
        bot.db.request_counts.insert_one({"_id": "sends", "at": bot.clock.now() + timedelta(0, 4)})
        bot.clock.sleep = reset_meanwhile

    bot.model.script("reply", queue_ahead)
    assert run_idle(bot)

    assert bot.telegram.texts()
    assert "re: a secret" not in bot.telegram.texts()
