"""A database that is filling up, or is full."""

import json

import pytest

from tests.support.atlas import GROWING, limit_that_is_filled_to, refusing
from tests.support.bot import DAY, HOUR
from tests.support.telegram import refusal
from tests.support.updates import GROUP, ILKA, TOMAS
from thinkmate_core.store import reports

OPERATOR, CHANNEL = 77, -1009


@pytest.fixture(autouse=True)
def with_an_operator(bot):
    bot.configure(ADMIN_USER_IDS=OPERATOR, LOGS_CHANNEL_ID=CHANNEL)
    yield
    bot.db.ballast.drop()


def test_at_80_percent_with_indexes_the_operator_is_warned_daily(bot, capsys):
    limit = limit_that_is_filled_to(bot.db, 0.825)
    bot.configure(DATABASE_LIMIT_MB=limit * 1.1)
    assert bot.wait(60) == []

    bot.configure(DATABASE_LIMIT_MB=limit)
    bot.telegram.script("sendMessage", refusal(502, "Bad Gateway"))
    assert bot.wait(60) == []
    [warning] = bot.wait(60)

    assert bot.telegram.texts(CHANNEL) == [warning]
    assert "82%" in warning
    assert "CONVERSATION_RETENTION_DAYS" in warning
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["DatabasePercentUsed"] == [82]
    assert warning in bot.say("/health", by=OPERATOR)[0]
    bot.configure()
    assert bot.wait(HOUR) == []
    assert len(bot.wait(DAY)) == 1


def test_a_database_with_no_limit_gets_no_warning(bot):
    bot.configure(DATABASE_LIMIT_MB=0)

    assert bot.wait(60) == []
    assert " MB" in bot.say("/health", by=OPERATOR)[0].splitlines()[-1]


def test_atlas_counts_the_clusters_other_databases_too(bot):
    class Cluster:
        async def command(self, name):
            return {"atlasSize": {"totals": {}, "atlasSize": 537683300, "ok": 1}}[name]

    assert bot.flow(lambda _: reports.bytes_used(Cluster())) == 537683300


def test_when_it_is_full_the_operator_is_told_hourly_and_no_message_is_lost(bot, capsys):
    bot.send("before")
    bot.take_jobs()
    held_back = bot.updates.message("meanwhile")
    with refusing(bot.db):
        assert bot.post(held_back) == 503
        [alert] = bot.wait(60)
        assert json.loads(capsys.readouterr().out.splitlines()[-1])["DatabasePercentUsed"] == [100]
        assert bot.wait(60) == []
        assert bot.wait(HOUR) == [alert]

    assert bot.telegram.texts(CHANNEL) == [alert] * 2
    assert "database is full" in alert
    bot.wait(60)
    assert "re: meanwhile" in bot.deliver(held_back)
    assert "before" in bot.buffer()


def test_with_no_logs_channel_each_operator_who_can_be_reached_is_told(bot):
    bot.configure(LOGS_CHANNEL_ID="", ADMIN_USER_IDS="76, 77")
    bot.telegram.script("sendMessage", refusal(403, "Forbidden: bot was blocked by the user"))
    with refusing(bot.db):
        bot.sweep()

    assert "database is full" in bot.telegram.texts(77)[0]


def test_a_person_is_told_once_and_a_group_or_a_stranger_never(bot):
    bot.configure(ALLOWED_USER_IDS=f"{ILKA}, {TOMAS}")
    stale = bot.updates.message("sent again, to a new worker", by=TOMAS)
    bot.clock.advance(HOUR)
    hello = bot.updates.message("hello")
    with refusing(bot.db):
        for update in (hello, hello, stale, bot.updates.message("@mate_bot hi", to=GROUP)):
            assert bot.post(update) == 503
        assert bot.post(bot.updates.message("hi", by=12345)) == 200

    [told] = bot.telegram.messages()
    assert told.params["chat_id"] == ILKA
    assert "can't take in messages" in told.text


def test_health_and_metrics_answer_on_a_full_database(bot):
    with refusing(bot.db):
        assert "database is full" in bot.say("/health", by=OPERATOR)[0]
        assert "tokens today" in bot.say("/metrics", by=OPERATOR)[0]
        assert bot.say("/health") == []


def test_a_database_that_refuses_deletes_too_is_not_called_full(bot):
    with refusing(bot.db, [*GROWING, "delete"]):
        [alert] = bot.wait(60)

    assert "failing" in alert
