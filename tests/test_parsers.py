"""Seeded properties of everything that reads outside input."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import available_timezones

import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support.legacy import BACKUP
from tests.support.telegram import TOKEN
from tests.support.updates import chat, user
from thinkmate_core.bot.reading import read_update
from thinkmate_core.config import parse_settings
from thinkmate_core.domain.messages.updates import Command, Said
from thinkmate_core.domain.privacy.backup import read_backup
from thinkmate_core.domain.reminders.reminder import Reminder, ReminderRequest, make_reminder
from thinkmate_core.domain.text.markup import REACTIONS, to_parts
from thinkmate_core.domain.text.zones import parse_zone, zone_of
from thinkmate_core.errors import BadAnswer, BadBackup
from thinkmate_core.llm.outputs import Consolidation, DirectReply, Extraction, GroupExtraction
from thinkmate_core.llm.parsing import parse

NOW = datetime(2030, 1, 1, tzinfo=UTC)
SETTINGS = parse_settings({"TELEGRAM_BOT_TOKEN": TOKEN})
ZONES = st.sampled_from(sorted(available_timezones() - {"localtime", "Factory"}))
ANY_TEXT = st.text(st.characters() | st.sampled_from('{}[]":\\<>/@*_`\n \ud83d'))
WORDS = st.text(st.characters(categories=["L", "N"]) | st.just(" "), min_size=1).filter(str.strip)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=6,
)
MESSAGE = {"message_id": 1, "date": 1, "chat": chat(5), "from": user(5)}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def read(message):
    return read_update(json.dumps({"update_id": 1, "message": message}).encode(), SETTINGS, NOW)


def corrupt(data, document):
    """Replace one value, anywhere in a JSON document."""
    document = json.loads(json.dumps(document))
    node = document
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))):
            node[key] = data.draw(JSON)
            return document
        node = node[key]


@given(ANY_TEXT, st.sampled_from([DirectReply, Extraction, GroupExtraction, Consolidation]))
def test_any_model_output_is_an_answer_or_a_bad_answer(raw, output):
    with suppress(BadAnswer):
        assert parse(raw, output).model_dump_json().encode()


@given(st.data())
def test_a_corrupted_extraction_is_refused_or_gives_a_proposal(data):
    item = {"content": "a", "description": "a", "event_date": "2030", "sources": [1]}
    good = {
        "new_facts": [item],
        "new_events": [item],
        "emotional_state": {"mood": "glad", "intensity": 1},
    }
    with suppress(BadAnswer):
        proposal = parse(json.dumps(corrupt(data, good)), Extraction).proposal(1)
        assert all(edit.new.text for edit in proposal.edits)


@given(
    WORDS, st.sampled_from(["%s", "```json\n%s\n```", "<think>{x}</think>%s", "Here {it} is: %s."])
)
def test_a_reply_is_found_in_any_wrapping(words, wrapping):
    reply = f"so {words}".strip()
    assert parse(wrapping % json.dumps({"reply": reply}), DirectReply).reply == reply


@given(WORDS, st.data())
def test_a_reply_that_is_cut_off_is_never_sent(words, data):
    whole = json.dumps({"reply": words, "reaction": None})
    with suppress(BadAnswer):
        parse(whole[: data.draw(st.integers(1, len(whole) - 1))], DirectReply)
        raise AssertionError("a fragment passed for an answer")


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "é ", "\n", "🌋", "👩‍👩‍👧", "🇵🇹", "न्दी"]), st.integers(1, 2500)
        ),
        max_size=4,
    )
)
def test_splitting_loses_nothing_and_cuts_no_character(runs):
    text = "".join(piece * count for piece, count in runs)
    parts = [part.text for part in to_parts(text, markdown=False)]

    assert all(part.strip() and units(part) <= 4096 for part in parts)
    visible = [[g for g in regex.findall(r"\X", t) if g.strip()] for t in (text, *parts)]
    assert visible[0] == [grapheme for part in visible[1:] for grapheme in part]


@given(
    st.lists(
        st.sampled_from(["**", "_", "`", "```", "[a](b)", "> ", "<b>", "🌋", "\n", "word " * 400]),
        max_size=14,
    )
)
def test_any_markdown_gives_entities_inside_their_part_and_keeps_its_words(pieces):
    parts = to_parts("\n".join(pieces), markdown=True)

    assert sum(part.text.count("word") for part in parts) == "".join(pieces).count("word")
    for part in parts:
        assert all(0 <= e.offset < e.offset + e.length <= units(part.text) for e in part.entities)


def test_what_people_mean_literally_survives_markdown():
    text = "2*3*4 is <b>24</b>, Vec<T>, $5 or $6 ¯\\_(ツ)_/¯"
    assert [part.text for part in to_parts(text, markdown=True)] == [text]
    assert len(REACTIONS) == 73


@given(ZONES, st.sampled_from([str.lower, str.upper, lambda name: f' "{name}" '.replace("_", " ")]))
def test_every_zone_is_read_in_any_letter_case(zone, retype):
    assert zone_of(parse_zone(retype(zone))).utcoffset(NOW) == zone_of(zone).utcoffset(NOW)


def test_a_zone_is_read_from_a_big_city_or_with_a_phones_dash():
    typed = ["mumbai", "San  Francisco, CA", "UTC\N{EN DASH}5", "\N{MINUS SIGN}5"]
    zones = ["Asia/Kolkata", "America/Los_Angeles", "UTC-05:00", "UTC-05:00"]
    assert [parse_zone(text) for text in typed] == zones


@given(ANY_TEXT | st.from_regex(r"(UTC|gmt)? ?[+-]\d{1,3}([:.]\d{1,2})?", fullmatch=True))
def test_any_text_is_a_usable_zone_or_none(text):
    if zone := parse_zone(text):
        assert abs(NOW.astimezone(zone_of(zone)).utcoffset()) <= timedelta(hours=14)
        assert parse_zone(zone) == zone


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


@given(st.data())
def test_a_corrupted_backup_is_refused_or_survives_a_round_trip(data):
    with suppress(BadBackup):
        once = read_backup(json.dumps(corrupt(data, json.loads(BACKUP))).encode()).to_bytes()
        assert json.loads(read_backup(once).to_bytes())["user_id"] == json.loads(once)["user_id"]


@given(
    st.builds(
        ReminderRequest,
        text=st.just("tea"),
        at=st.datetimes(datetime(2029, 6, 1), datetime(2031, 1, 1)).map(str) | st.text(),  # noqa: DTZ001
        in_minutes=st.none() | st.integers(),
        repeat=st.sampled_from([None, "daily", "Weekly", "monthly", "yearly", "often"]),
        every=st.none() | st.integers(-1, 400),
        weekdays=st.lists(st.sampled_from(["MO", "friday", "xx"]), max_size=2),
    ),
    ZONES,
)
def test_a_reminder_is_in_the_future_and_its_repeats_move_on(request, zone):
    made = make_reminder(request, "id", zone, NOW)

    if isinstance(made, Reminder):
        assert made.due_at > NOW
        assert not made.repeat or made.next_after(made.due_at) > made.due_at
