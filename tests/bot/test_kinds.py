"""Every kind of message reads as words, and no event does."""

import pytest
from aiogram.types import Message
from hypothesis import given
from hypothesis import strategies as st

from tests.bot.test_reading import MESSAGE, read
from tests.support.strategies import corrupt
from tests.support.updates import chat, rich
from thinkmate_core.domain.messages.updates import Command, Said

FILE = {"file_id": "f", "file_unique_id": "u"}
OFFER = {"title": "Chess", "description": "Play"}
KINDS = {
    "text": ("hi", "hi"),
    "rich_message": (rich("hi")["rich_message"], "hi"),
    "checklist": (
        {"title": "Trip", "tasks": [{"text": "tent", "completion_date": 5}, {"text": "map"}]},
        "[checklist] Trip\n☑ tent\n☐ map",
    ),
    "animation": (FILE, "[GIF, not opened]"),
    "audio": (FILE | {"performer": "Bo", "title": "One"}, "[audio file Bo - One, not opened]"),
    "document": (FILE, "[document, not opened]"),
    "live_photo": (FILE, "[photo, not opened]"),
    "paid_media": ({"star_count": 1, "paid_media": []}, "[paid media, not opened]"),
    "photo": ([FILE], "[photo, not opened]"),
    "sticker": (FILE, "[sticker]"),
    "story": ({"chat": chat(7), "id": 1}, "[story, not opened]"),
    "video": (FILE, "[video, not opened]"),
    "video_note": (FILE, "[video note, not opened]"),
    "voice": (FILE, "[voice note, not opened]"),
    "contact": ({"first_name": "Bo", "last_name": "Ek"}, "[contact card: Bo Ek]"),
    "dice": ({"emoji": "🎲", "value": 4}, "[dice 🎲: 4]"),
    "game": (OFFER, "[game: Chess. Play]"),
    "invoice": (OFFER, "[invoice: Chess. Play]"),
    "giveaway": ({"prize_description": "a hat"}, "[giveaway a hat]"),
    "giveaway_winners": ({"winners": []}, "[giveaway]"),
    "poll": (
        {"question": "q" * 300, "options": [{"text": "o" * 100}] * 12, "description": "why"},
        f"[poll: {'q' * 300} ({' / '.join(['o' * 100] * 12)}) why]",
    ),
    "venue": ({"title": "Hut", "address": "1 Ridge"}, "[place: Hut, 1 Ridge]"),
    "location": ({"latitude": 1, "longitude": 2}, "[location: 1.00, 2.00]"),
    "hologram": (FILE, "[a kind of message that cannot be read here]"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_alone_and_when_it_is_replied_to(kind):
    value, content = KINDS[kind]
    reply = read(MESSAGE | {"text": "and?", "reply_to_message": MESSAGE | {kind: value}})

    assert read(MESSAGE | {kind: value}).entry.content == content
    assert reply.entry.quote.text == content or kind == "hologram"


def test_no_other_member_that_the_bot_api_has_is_taken_for_a_message():
    names = [
        field.alias or name
        for name, field in Message.model_fields.items()
        if name not in KINDS and "aiogram.types" in str(field.annotation)
    ]

    assert len(names) > 50
    assert [name for name in names if read({name: {"id": 1}} | MESSAGE)] == []


def item(*blocks, **fields):
    return {"label": "•", "blocks": rich(*blocks)["rich_message"]["blocks"]} | fields


def spans(*pieces):
    return {"type": "paragraph", "text": list(pieces)}


BLOCKS = [
    (spans("my ", {"type": "bold", "text": {"type": "italic", "text": ["plan"]}}), "my plan"),
    (
        spans(
            {"type": "custom_emoji", "custom_emoji_id": "5", "alternative_text": "🐝"},
            {"type": "mathematical_expression", "expression": "x^2"},
            {"type": "anchor", "name": "top"},
            {"type": "button", "button": {"text": " go"}},
        ),
        "🐝x^2 go",
    ),
    (
        spans({"type": "url", "text": "map", "url": "https://a.example"}),
        "map [link, not opened: https://a.example]",
    ),
    (
        {"type": "list", "items": [item("a", {"type": "list", "items": [item("b", label="1.")]})]},
        "• a\n  1. b",
    ),
    ({"type": "list", "items": [item("a", has_checkbox=True, is_checked=True)]}, "☑ a"),
    (
        {"type": "table", "cells": [[{"text": "a"}, {}, {"text": "b"}]], "caption": ["c", "d"]},
        "a |  | b\ncd",
    ),
    ({"type": "details", "summary": "a", "blocks": [spans("b")]}, "a\nb"),
    (
        {"type": "blockquote", "blocks": [{"type": "pullquote", "text": "a"}], "credit": "Bo"},
        "[quote]a\nBo[/quote]",
    ),
    ({"type": "video", "video": FILE, "caption": {"text": "a"}}, "[video, not opened]\na"),
    (
        {"type": "collage", "blocks": [{"type": "photo", "photo": [FILE]}] * 2},
        "[photo, not opened] [photo, not opened]",
    ),
    ({"type": "hologram", "text": [{"type": "shimmer", "text": "a\ud83d"}]}, "a\ufffd"),
    ({"type": "divider"}, "[a kind of message that cannot be read here]"),
]


@pytest.mark.parametrize(("block", "content"), BLOCKS)
def test_a_rich_message_keeps_its_words_and_its_layout(block, content):
    assert read(MESSAGE | rich(block)).entry.content == content


WRAPPERS = [
    lambda inner: {"type": "list", "items": [item(inner)]},
    lambda inner: {"type": "blockquote", "blocks": [inner]},
    lambda inner: {"type": "details", "summary": "", "blocks": [inner, {"type": "divider"}]},
]


@given(st.lists(st.lists(st.sampled_from(WRAPPERS), max_size=45), min_size=1, max_size=4))
def test_however_blocks_are_nested_their_words_arrive_in_order(nests):
    blocks = []
    for number, wrappers in enumerate(nests):
        block = spans(f"<{number}>")
        for wrap in wrappers:
            block = wrap(block)
        blocks.append(block)
    content = read(MESSAGE | rich(*blocks)).entry.content

    assert [sign for sign in content if sign.isdigit()] == [str(n) for n in range(len(nests))]
    assert len(content) <= 30 * len(nests) + 2 * sum(map(len, nests))


def test_spans_as_deep_as_a_body_may_be_are_read():
    span = "deep"
    for _ in range(190):
        span = {"type": "bold", "text": span}

    assert read(MESSAGE | rich(spans(span))).entry.content == "deep"


def test_a_pasted_command_is_a_command():
    command = read(MESSAGE | rich(spans("/remember ", {"type": "bold", "text": "bees"})))

    assert isinstance(command, Command)
    assert command.argument == "bees"


@given(st.data())
def test_a_damaged_message_of_any_kind_is_storable_or_ignored(data):
    kind = data.draw(st.sampled_from(sorted(KINDS)))
    fields = data.draw(st.sampled_from([{kind: KINDS[kind][0]}, rich(*(b for b, _ in BLOCKS))]))
    update = read(MESSAGE | corrupt(data, fields | {"external_reply": dict(fields)}))

    if isinstance(update, Said):
        assert update.entry.content
        assert update.entry.model_dump_json().encode()
