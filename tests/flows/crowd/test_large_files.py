"""One invocation has memory for only a few large files."""

import pytest

from tests.flows.crowd.test_guests import noticing
from tests.support.files import attached
from tests.support.updates import ILKA, TOMAS
from thinkmate_core.domain.jobs import Job
from thinkmate_core.flows import services

HOST = Job(kind="reply", id=ILKA, crowded=True)


@pytest.fixture(autouse=True)
def hearing(bot):
    bot.configure(LLM_TRANSCRIPTION_MODEL="ears")


def long_recording(bot, name):
    bot.telegram.files[name] = b"OggS " + name.encode()
    return {"voice": {"file_id": name, "duration": 200, "file_size": 600_000}}


@pytest.mark.parametrize("kind", ["document", "recording"])
def test_a_slow_transcription_does_not_hold_up_another_persons_file(bot, kind):
    bot.send(**long_recording(bot, "hers"))
    finish = bot.held(HOST, "transcription")
    answered = noticing(bot, "sendMessage", TOMAS)
    file = attached(bot, "a.txt", b"Buy milk.") if kind == "document" else long_recording(bot, "b")
    bot.send(by=TOMAS, caption="what is this?", **file)
    answered()
    finish()

    assert len(bot.telegram.texts(TOMAS)) == len(bot.telegram.texts(ILKA)) == 1


def test_a_recording_that_is_erased_while_it_waits_its_turn_is_not_opened(bot, monkeypatch):
    monkeypatch.setattr(services, "LARGE_FILES_AT_ONCE", 1)
    bot.send(**long_recording(bot, "hers"))
    finish = bot.held(HOST, "transcription")
    typed = noticing(bot, "sendChatAction", TOMAS)
    bot.send(by=TOMAS, **long_recording(bot, "his"))
    typed()
    bot.send("/reset confirm", by=TOMAS)
    finish()

    assert bot.buffer(TOMAS) == []
    assert len(bot.model.calls("transcription")) == 1
