"""An export, a reset or a clearing that is too long for a command becomes a job."""

import asyncio
import json
from io import BytesIO

import pytest

from tests.support.archives import fact, had_said, retired, small_talk
from tests.support.backups import export, restore, turns_in
from tests.support.faults import at_every_step
from tests.support.telegram import refusal
from tests.support.updates import GROUP, ILKA, TOMAS
from thinkmate_core.domain.chat.handover import Progress
from thinkmate_core.domain.jobs import Job
from thinkmate_core.errors import BadBackup
from thinkmate_core.flows.privacy.export import write_part
from thinkmate_core.flows.privacy.handover import hand_over
from thinkmate_core.flows.privacy.reset import erase_person
from thinkmate_core.flows.services import Deadline

SAID = small_talk(1100)
JOB = Job(kind="handover", id=ILKA)
LATER = 31


def give_a_past(bot):
    zebra, yak = (fact(t, 0).model_copy(update={"id": t[0]}) for t in ("Owns a zebra", "Had a yak"))
    had_said(bot, SAID, facts=[zebra], old=[retired(yak, "shed")])


@pytest.fixture
def past(bot):
    give_a_past(bot)


def files(bot, chat_id=ILKA):
    return [call.params["file"] for call in bot.telegram.calls("sendDocument", chat_id)]


def nothing_is_left(bot):
    stored = bot.everything_stored()
    return not any(word in stored for word in ("chatter", "zebra", "yak"))


async def with_no_time(services):
    vars(services.deadline).update(vars(Deadline(0)))
    await hand_over(services, JOB)


def test_an_export_is_answered_at_once_and_survives_the_loss_of_its_job(bot, past):
    bot.send("/export")
    assert "putting your file together" in bot.telegram.texts()[-1]
    assert files(bot) == []
    assert [job.kind for job in bot.take_jobs()] == ["handover"]

    assert bot.wait(1) == ["That's everything I hold about you."]
    assert turns_in(*files(bot)) == SAID
    assert bot.wait(600) == []


def test_a_reset_is_answered_at_once_and_its_backup_restores_everything(bot, past):
    bot.configure(LOGS_CHANNEL_ID=-5, RESET_BACKUP_TO_LOGS_CHANNEL="true")
    bot.say("/reset")

    begun, done = bot.press("Erase everything")

    assert "I've begun" in begun
    assert "The file above" in done
    assert nothing_is_left(bot)
    assert files(bot, -5) == files(bot)
    bot.flow(restore, *files(bot))
    assert (bot.archive(), bot.facts()) == (SAID, ["Owns a zebra"])
    assert bot.retired() == {"Had a yak": "shed"}


def test_a_reset_whose_worker_dies_at_any_command_completes_and_says_so_once(bot):
    for death in at_every_step(bot.dying_after, stride=3):
        give_a_past(bot)
        bot.send("/reset confirm")
        bot.take_jobs()
        bot.telegram.accepted.clear()
        with death:
            bot.run_job(JOB)

        bot.wait(LATER)

        assert nothing_is_left(bot)
        assert turns_in(files(bot)[-1]) == SAID
        assert [text[:5] for text in bot.telegram.texts() + bot.wait(3600)] == ["Done."]


def test_a_file_that_is_being_written_is_not_sent_with_what_is_forgotten_meanwhile(bot, past):
    bot.say("/profile")
    bot.send("/export")
    bot.take_jobs()

    async def forgetting_midway(services):
        job = asyncio.create_task(hand_over(services, JOB))
        while not bot.chat()["handover_task"].get("attempts"):  # noqa: ASYNC110 - no event tells.
            await asyncio.sleep(0)
        bot.in_background(bot.send, "/forget 1").result()
        await job

    bot.flow(forgetting_midway)
    assert files(bot) == []
    bot.drain()

    [file] = files(bot)
    assert b"zebra" not in file


def test_an_erasure_that_outlasts_an_invocation_goes_on_in_the_next(bot, past):
    bot.send("/reset confirm")
    bot.take_jobs()
    bot.db.chat_buffers.update_one({"_id": ILKA}, {"$set": {"handover_task.given_up": True}})

    bot.flow(with_no_time)
    assert 0 < len(bot.archive()) < len(SAID)
    assert len(bot.telegram.texts()) == 1

    bot.drain()
    assert nothing_is_left(bot)
    assert bot.telegram.texts()[-1].startswith("Done.")


def test_asking_again_adds_nothing_and_a_reset_replaces_an_export(bot, past):
    for command in ("/export", "/export", "/reset confirm", "/export", "/reset confirm"):
        bot.send(command)
    bot.drain()

    assert len(files(bot)) == 1
    assert nothing_is_left(bot)


def test_the_backup_waits_for_telegram_but_the_reset_not_for_ever(bot, past):
    bot.telegram.script("sendDocument", refusal(429, "Too Many Requests", retry_after=90))
    assert len(bot.say("/export")) == 1
    assert bot.wait(60) == []
    assert bot.wait(LATER) == ["That's everything I hold about you."]

    bot.telegram.always["sendDocument"] = refusal(502, "Bad Gateway")
    bot.say("/reset confirm")
    [done] = [text for _ in range(5) for text in bot.wait(LATER)]
    assert "couldn't send" in done
    assert nothing_is_left(bot)


def test_a_message_during_a_reset_survives_and_a_reply_that_knew_the_past_does_not(bot, past):
    bot.send("/reset confirm")
    bot.take_jobs()
    gate = bot.telegram.hold("sendDocument")
    resetting = bot.in_background(bot.run_job, JOB)
    gate.wait_until_reached()
    bot.model.script("reply", {"reply": "how is the zebra?"})
    assert bot.say("meanwhile") == ["how is the zebra?"]
    gate.open()
    assert resetting.result()

    assert bot.buffer() == ["meanwhile"]
    assert nothing_is_left(bot)


def test_a_history_past_telegrams_size_comes_in_parts_that_import_in_any_order(bot):
    said = [f"n{n} {'🐝' * 99_000}" for n in range(130)]
    had_said(bot, said, facts=[fact("Owns a zebra", 0)])
    bot.say("hello all", to=GROUP)

    assert "2 files" in bot.say("/reset confirm")[-1]

    first, second = files(bot)
    assert len(first) < 50_000_000
    assert turns_in(first, second) == said
    assert bot.archive() == bot.buffer(GROUP) == []
    with pytest.raises(BadBackup, match="not the parts of one backup"):
        bot.flow(restore, second, second)
    done = bot.flow(restore, second, first)
    assert (done.turns, done.left_out) == (130, {})
    assert (bot.archive(), bot.buffer()) == (said, said[-8:])
    assert bot.archive(GROUP) == ["hello all"]


def test_parts_that_end_for_want_of_time_hold_every_turn_of_every_chat(bot):
    bot.configure(CHAT_BUFFER_TRIM=2)
    bot.teach("One", "Two")
    bot.teach("Three", "Four", "Five", to=GROUP)
    bot.say("not yet archived")
    before = json.loads(bot.flow(export, ILKA)) | {"exported_at": None}

    async def in_parts(services):
        progress, parts = Progress(), []
        while not progress.finished:
            parts.append(BytesIO())
            progress = await write_part(services, ILKA, parts[-1], progress, seconds=0)
        return [part.getvalue() for part in parts]

    parts = bot.flow(in_parts)
    bot.flow(erase_person, ILKA)
    assert len(parts) > 4
    assert bot.flow(restore, parts[0]).left_out == {"parts": 1}
    bot.flow(restore, *parts)

    assert json.loads(bot.flow(export, ILKA)) | {"exported_at": None} == before


def test_a_long_group_history_is_cleared_by_a_job(bot):
    bot.telegram.admins.add(TOMAS)
    turns = [{"message_id": s, "role": "user", "content": s, "learned": True} for s in SAID]
    head = {"user_id": ILKA, "exported_at": "2026-01-01", "user_profiles": {"_id": ILKA}}
    backup = head | {"group_turns": [{"_id": GROUP, "messages": turns}]}
    bot.flow(restore, json.dumps(backup).encode())

    begun, done = bot.say("/groupmemory clear", by=TOMAS, to=GROUP)

    assert "will say when" in begun
    assert done.startswith("I've erased")
    assert nothing_is_left(bot)
