"""Whatever is posted is an update that can be stored, or is ignored."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import NOW, WORDS, corrupt
from tests.support.telegram import TOKEN
from tests.support.updates import chat, user
from thinkmate_core.bot.reading import read_update
from thinkmate_core.config import parse_settings
from thinkmate_core.domain.messages.updates import Command, Said

SETTINGS = parse_settings({"TELEGRAM_BOT_TOKEN": TOKEN})
MESSAGE = {"message_id": 1, "date": 1, "chat": chat(5), "from": user(5)}


def read(message):
    return read_update(json.dumps({"update_id": 1, "message": message}).encode(), SETTINGS, NOW)


@given(st.from_regex(r"[A-Za-z_]{1,20}", fullmatch=True), st.sampled_from(["", "@Mate_Bot"]), WORDS)
def test_a_command_is_read_with_its_argument(name, addressee, argument):
    command = read(MESSAGE | {"text": f"/{name}{addressee}\n {argument} "})

    assert isinstance(command, Command)
    assert (command.name, command.argument) == (name.lower(), argument.strip())


@given(st.data())
def test_any_update_is_storable_or_ignored(data):
    span = {"type": "mention", "offset": 0, "length": 2}
    rich = MESSAGE | {
        "text": "@a b",
        "entities": [span],
        "reply_to_message": MESSAGE | {"text": "q"},
    }
    update = read(corrupt(data, rich | {"voice": {"file_id": "v", "duration": 1}}))

    if isinstance(update, Said):
        assert update.entry.model_dump_json().encode()
