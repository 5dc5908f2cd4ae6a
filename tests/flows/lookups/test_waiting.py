"""While a reply waits, what is erased goes nowhere new, and others are not held up."""

import json
import threading

import pytest

from tests.flows.crowd.test_guests import noticing
from tests.support.files import attached
from tests.support.model import calling, streaming
from tests.support.updates import ILKA, TOMAS
from tests.support.web import listed, running_search
from thinkmate_core.domain.jobs import Job

HERS = Job(kind="reply", id=ILKA, crowded=True)


def reset_at(bot, gate):
    worker = bot.in_background(bot.run_job, HERS)
    gate.wait_until_reached()
    bot.send("/reset confirm")
    assert bot.buffer() == []
    gate.open()
    return worker


def test_it_is_not_searched_for(reader):
    with running_search() as search:
        reader.configure(MCP_SERVERS=json.dumps({"web": listed(search.url)}))
        reader.sweep()
        reader.send("look up my secret")
        gate = reader.model.hold("reply", calling("web_search", query="my secret"))

        assert reset_at(reader, gate).result()
        assert search.queries == []


def test_its_link_is_not_opened(reader, site):
    url = site.serving("/secret")
    reader.send(url)

    assert reset_at(reader, reader.model.hold("reply", calling("read_link", url=url))).result()
    assert site.asked == []


@pytest.mark.parametrize(
    "file",
    [
        {"voice": {"file_id": "f", "duration": 2, "file_size": 9}},
        {"photo": [{"file_id": "f", "file_unique_id": "f", "width": 9, "height": 9}]},
    ],
)
def test_its_file_does_not_go_to_the_model(bot, file):
    bot.configure(LLM_TRANSCRIPTION_MODEL="ears", LLM_VISION_MODEL="eyes")
    bot.telegram.files["f"] = b"OggS"
    bot.send(**file)

    assert reset_at(bot, bot.telegram.hold("getFile")).result()
    assert bot.model.calls() == []


def test_no_frame_shows_it(bot):
    bot.send("my secret")
    start, end = bot.model.gate(), bot.model.gate()
    bot.model.script("reply", streaming(start, "Your secret, I think, ", end, "is safe."))
    worker = reset_at(bot, start)
    threading.Timer(1, end.open).start()

    assert worker.result()
    assert bot.telegram.calls("sendMessageDraft") == []


def test_a_slow_site_does_not_hold_up_another_persons_document(reader, site):
    url, gate = site.serving("/slow"), reader.model.gate()
    page = site.pages["/slow"]
    site.pages["/slow"] = lambda *request: (gate.pass_through(), page(*request))[1]
    reader.model.script("reply", calling("read_link", url=url))
    reader.send(url)
    worker = reader.in_background(reader.run_job, HERS)
    gate.wait_until_reached()
    answered = noticing(reader, "sendMessage", TOMAS)
    reader.send(by=TOMAS, caption="what is this?", **attached(reader, "a.txt", b"Buy milk."))
    answered()
    gate.open()

    assert worker.result()
    assert "text" in reader.model.calls("reply")[-1].results[0]
    assert [message.params["chat_id"] for message in reader.telegram.messages()] == [TOMAS, ILKA]
