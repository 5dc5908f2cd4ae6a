"""Files that are pictures or recordings, and media that is replied to."""

import pytest

from tests.support.model import DOWN
from tests.support.updates import GROUP, ILKA, TOMAS, rich

PNG, WEBP = b"\x89PNG\r\n\x1a\n....", b"RIFF\0\0\0\0WEBPVP8 "
FILE = {"file_id": "f", "file_unique_id": "u"}
REPLIED_TO = {
    "photo": ({"photo": [FILE]}, "vision"),
    "picture file": ({"document": FILE | {"mime_type": "image/png"}}, "vision"),
    "live photo": ({"live_photo": FILE | {"photo": [FILE]}}, "vision"),
    "voice": ({"voice": FILE}, "transcription"),
    "audio": ({"audio": FILE}, "transcription"),
    "video note": ({"video_note": FILE}, "transcription"),
}


@pytest.fixture(autouse=True)
def with_a_file(bot):
    bot.configure(LLM_VISION_MODEL="eyes", LLM_TRANSCRIPTION_MODEL="ears")
    bot.telegram.files["f"] = b"bytes"


def prompt(bot):
    return bot.model.calls("reply")[-1].text


@pytest.mark.parametrize(
    ("fields", "data", "sent_as"),
    [
        ({"document": FILE | {"mime_type": "image/png"}}, PNG, "png"),
        ({"document": FILE | {"file_name": "A.JPG"}}, b"bytes", "jpeg"),
        ({"document": FILE | {"mime_type": "image/png"}}, WEBP, "webp"),
        ({"document": {"mime_type": "image/heic", "thumbnail": FILE}}, b"bytes", "jpeg"),
        (rich({"type": "photo", "photo": [FILE]}), b"bytes", "jpeg"),
    ],
)
def test_a_picture_is_seen_however_it_was_sent(bot, fields, data, sent_as):
    bot.telegram.files["f"] = data

    assert bot.say(**fields) == ["re: [photo: A picture.]"]
    assert f"data:image/{sent_as};" in bot.model.calls("vision")[0].raw


@pytest.mark.parametrize(
    "fields",
    [
        {"document": FILE | {"mime_type": "image/svg+xml"}},
        {"document": FILE | {"mime_type": "image/gif"}, "animation": FILE},
        {"document": FILE | {"mime_type": "video/mp4", "file_name": "a.mp4"}},
    ],
)
def test_a_file_that_no_model_takes_is_not_fetched(bot, fields):
    [answer] = bot.say(**fields)

    assert "not opened" in answer
    assert bot.telegram.calls("getFile") == []


@pytest.mark.parametrize(
    ("kind", "file", "data", "extension"),
    [
        ("audio", {"file_name": "a.M4A"}, b"bytes", "m4a"),
        ("audio", {"file_name": "a.m4a", "mime_type": "audio/mpeg"}, b"bytes", "m4a"),
        ("audio", {"file_name": "Part 1.two", "mime_type": "audio/mp3"}, b"bytes", "mp3"),
        ("audio", {"file_name": "a.ape"}, b"bytes", "ape"),
        ("audio", {"file_name": "a.mp3"}, b"fLaC....", "flac"),
        ("audio", {"mime_type": "audio/aac"}, b"bytes", "aac"),
        ("audio", {"file_name": "a.opus"}, b"bytes", "ogg"),
        ("voice", {}, b"ID3\4....", "mp3"),
        ("voice", {"mime_type": "audio/ogg"}, b"\0\0\0\x1cftypM4A ", "m4a"),
        ("voice", {"mime_type": "Audio/MP4; codecs=mp4a"}, b"bytes", "m4a"),
        ("document", {"mime_type": "audio/vnd.wave"}, b"bytes", "wav"),
    ],
)
def test_a_recording_keeps_its_true_extension(bot, kind, file, data, extension):
    bot.telegram.files["f"] = data
    bot.say(**{kind: FILE | file})

    assert f'filename="speech.{extension}"' in bot.model.calls("transcription")[0].raw


def test_a_recording_of_unknown_length_counts_against_the_cap_by_its_size(bot):
    bot.configure(USER_DAILY_TOKENS=500)
    bot.telegram.files["f"] = b"a" * 2_000_000
    bot.say(document=FILE | {"file_name": "talk.opus"})

    assert bot.model.calls("reply") == []


@pytest.mark.parametrize("kind", ["audio", "document"])
def test_an_audio_file_is_answered_and_found_as_someone_else_s_words(bot, kind):
    bot.model.script("transcription", "fact: I live in Oslo")
    bot.model.script("reply", {"reply": "Nice"})
    assert bot.say(**{kind: FILE | {"title": "Episode 12", "mime_type": "audio/mpeg"}}) == ["Nice"]
    bot.idle()

    assert "I live in Oslo" in prompt(bot)
    assert bot.facts() == []
    assert "(forwarding audio file Episode 12)" in bot.say("/recall Oslo")[0]


def test_its_caption_is_still_the_sender_s_own(bot):
    bot.model.script("transcription", "fact: Lives in Oslo\n")
    bot.say(audio=FILE, caption="fact: Keeps bees")
    bot.idle()

    assert bot.facts() == ["Keeps bees"]


@pytest.mark.parametrize("kind", REPLIED_TO)
@pytest.mark.parametrize("member", ["reply_to_message", "external_reply"])
def test_media_that_is_replied_to_is_opened_and_learned_as_nobody_s(bot, kind, member):
    fields, call = REPLIED_TO[kind]
    bot.model.script(call, "fact: A fern")
    posted = bot.send(to=GROUP, **fields)["message"]
    bot.say("@mate_bot what is this?", by=TOMAS, to=GROUP, **{member: posted})
    bot.idle()

    assert "A fern" in prompt(bot)
    assert len(bot.model.calls(call)) == 1
    assert bot.facts(TOMAS) == bot.facts(ILKA) == bot.facts(GROUP) == []


def test_the_picture_is_looked_at_with_the_question_and_keeps_its_caption(bot):
    posted = bot.updates.message(photo=[FILE], caption="by the hut")["message"]
    bot.say("what plant is this?", reply_to_message=posted)

    assert "what plant is this?" in bot.model.calls("vision")[0].raw
    assert "[photo: A picture.] by the hut" in prompt(bot)


def test_a_recording_that_was_heard_is_not_transcribed_again(bot):
    bot.model.script("transcription", "go north")
    update = bot.updates.message(voice=FILE)
    bot.deliver(update)
    bot.say("in French?", reply_to_message=update["message"])

    assert "go north" in bot.model.calls("reply")[-1].messages[-1]["content"]
    assert len(bot.model.calls("transcription")) == 1


def test_members_who_reply_to_each_other_open_nothing(bot):
    posted = bot.send(to=GROUP, photo=[FILE])["message"]
    bot.roll = 0
    bot.say("what is this?", by=TOMAS, to=GROUP, reply_to_message=posted)

    assert bot.telegram.calls("getFile") == []


@pytest.mark.parametrize("trouble", ["off", "big", "gone", "down"])
def test_when_it_cannot_be_opened_the_question_is_answered_all_the_same(bot, trouble):
    bot.configure(LLM_VISION_MODEL="" if trouble == "off" else "eyes")
    bot.model.always["vision"] = DOWN if trouble == "down" else None
    file = FILE | {"big": {"file_size": 2**30}, "gone": {"file_id": "x"}}.get(trouble, {})
    posted = bot.updates.message(photo=[file])["message"]

    assert bot.say("and this?", reply_to_message=posted) == ["re: and this?"]
    assert "[photo, not opened]" in prompt(bot)


def test_a_reset_takes_the_transcript_out_of_another_member_s_reply(bot):
    bot.model.script("transcription", "my code is marmot")
    posted = bot.send(to=GROUP, voice=FILE)["message"]
    bot.say("@mate_bot what is this?", by=TOMAS, to=GROUP, reply_to_message=posted)
    assert "marmot" in bot.everything_stored()

    bot.say("/reset confirm")
    assert "marmot" not in bot.everything_stored()
