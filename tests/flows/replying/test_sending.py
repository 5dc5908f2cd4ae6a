"""A reply goes out once, whole, and in as few messages as it needs."""

import pytest

from tests.support.server import Http
from tests.support.telegram import refusal
from tests.support.updates import ILKA
from thinkmate_core.domain.replying import delivery

UNKNOWN_BLOCK = {"message_id": 7, "date": 1, "chat": {"id": ILKA, "type": "private"}} | {
    "rich_message": {"blocks": [{"type": "hologram"}]}
}
SUCCESSES = {
    "unknown block": Http(200, {"ok": True, "result": UNKNOWN_BLOCK}),
    "cut off": Http(200, b'{"ok":true,"result":{"message_id":7,"te'),
    "not text": Http(200, b'{"ok":true,"result":{"text":"\xff"}}'),
    "deep": Http(200, b'{"ok":true,"result":' + b"[" * 100_000 + b"]" * 100_000 + b"}"),
}


def attempts(bot, method):
    return [call for call in bot.telegram.attempts if call.method == method]


@pytest.mark.parametrize("answer", SUCCESSES)
def test_a_success_that_cannot_be_read_is_not_sent_again(bot, answer):
    bot.telegram.always["sendMessage"] = SUCCESSES[answer]
    bot.say("hello")
    bot.wait(120)

    assert len(attempts(bot, "sendMessage")) == 1
    assert bot.buffer() == ["hello", "re: hello"]


def test_nor_is_an_edit_or_a_file(bot):
    for method in ("editMessageText", "sendDocument"):
        bot.telegram.always[method] = SUCCESSES["unknown block"]
    bot.say("/help")
    [label, *_] = bot.telegram.messages()[-1].buttons

    assert bot.press(label) == []
    assert not any("couldn't" in text for text in bot.say("/export") + bot.wait(120))
    assert len(attempts(bot, "editMessageText")) == len(attempts(bot, "sendDocument")) == 1


def test_a_long_reply_is_split_once(bot, monkeypatch):
    splits, to_parts = [], delivery.to_parts
    monkeypatch.setattr(
        delivery, "to_parts", lambda text, **how: splits.append(text) or to_parts(text, **how)
    )
    bot.model.script("reply", {"reply": "**word** " * 2000})

    assert len(bot.say("go on")) == 3
    assert len(splits) == 1


def test_a_reply_that_is_put_off_halfway_goes_on_where_it_stopped(bot):
    text = "\n".join(f"- item_{n}" for n in range(900))
    bot.model.script("reply", {"reply": text})
    bot.telegram.script("sendMessage", lambda _: None, refusal(429, "Slow", retry_after=40))

    assert "".join(bot.say("list them") + bot.wait(41)) == text


def test_a_link_that_telegram_refuses_keeps_its_address(bot):
    bot.model.script("reply", {"reply": "🌋 see [the map](http://map) **now**"})
    bot.telegram.script("sendMessage", refusal(400, "Bad Request: wrong HTTP URL"))

    assert bot.say("where?") == ["🌋 see the map (http://map) now"]


@pytest.mark.parametrize(
    ("text", "parts_sent", "rest"),
    [
        ("**word** " * 819 + "the end", 1, "the end"),
        ("- " * 2000 + "x", 40, "- " * 2000 + "x"),
        ("## Plan\n" + "word " * 900 + "end", 1, "Plan\n" + "word " * 900 + "end"),
    ],
    ids=["split as it was", "swollen", "split elsewhere"],
)
def test_a_reply_half_sent_by_the_first_release_loses_nothing(bot, text, parts_sent, rest):
    bot.say("hello")
    now = bot.clock.now()
    saved = {"id": "r", "kind": "reply", "text": text, "created_at": now, "parts_sent": parts_sent}
    bot.db.chat_buffers.update_one(
        {"_id": ILKA}, {"$set": {"outbox": [saved], "reply_due_at": now}}
    )

    assert "".join(bot.wait(120)) == rest
    assert bot.buffer()[-1] == text
