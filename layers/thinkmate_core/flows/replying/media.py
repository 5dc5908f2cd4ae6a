"""Turning recordings and pictures into words, so that they are remembered like any message."""

import base64
from functools import partial
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.entries import Entry, Media
from thinkmate_core.domain.replying.pacing import Batch
from thinkmate_core.domain.values import after, clean, clip, one_line
from thinkmate_core.errors import ModelDown, ModelError, TelegramError
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.chat.lease import Holder
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.services import Services
from thinkmate_core.llm.outputs import Spoken
from thinkmate_core.llm.prompting import instructions
from thinkmate_core.llm.request import Message, Request
from thinkmate_core.store import profiles

# A bot cannot download more than 20 MB.
MOST_MEGABYTES = {"speech": 20, "photo": 10}
MOST_MINUTES = 10
MOST_TRANSCRIPT_CHARS, MOST_DESCRIPTION_CHARS = 16_000, 600
ONE_APOLOGY_SECS, PATIENCE_SECS = 8, 300
# Transcription servers go by the file's extension.
_EXTENSIONS = {
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "audio/x-m4a": "m4a",
    "audio/wav": "wav",
    "audio/x-wav": "wav",
    "audio/flac": "flac",
    "audio/x-flac": "flac",
    "audio/webm": "webm",
    "video/mp4": "mp4",
}


class Perceived(NamedTuple):
    note: str = ""
    apology: str = ""


async def perceive(services: Services, holder: Holder, batch: Batch) -> Batch:
    """The batch with its media in words, less what is left with nothing to answer."""
    # With no words to answer meanwhile, an outage is waited out, as it is for text.
    patient = not any(entry.words for entry in batch.entries) and services.clock.now() < after(
        batch.began_at, PATIENCE_SECS
    )
    for entry in batch.entries:
        if entry.media and entry.owed == "addressed":
            payers = list(dict.fromkeys([holder.chat.id, entry.sender_id]))
            perceived = await _perceive(services, entry.media, payers, patient)
            await holder.change(partial(_store, services, entry, perceived))
    left = [e for e in holder.chat.messages if e.owed and e.message_id in batch.ids]
    if not left and not holder.chat.is_group:  # No reply will note that they wrote.
        last = batch.last
        await profiles.touch(
            services.store, last.sender_id, last.sender_name, last.username, last.arrived_at
        )
    return Batch(left)


async def _perceive(
    services: Services, media: Media, payers: list[int], patient: bool
) -> Perceived:
    settings, speech = services.settings, media.kind == "speech"
    megabytes = MOST_MEGABYTES[media.kind]
    too_big = services.text(f"{media.kind}_too_big", minutes=MOST_MINUTES, megabytes=megabytes)
    if not (settings.llm_transcription_model if speech else settings.llm_vision_model):
        return Perceived(apology=services.text(f"{media.kind}_off"))
    if media.size > megabytes * 2**20 or media.seconds > MOST_MINUTES * 60:
        return Perceived(apology=too_big)
    try:
        data = await services.telegram().download(media.file_id)
        if len(data) > megabytes * 2**20:
            return Perceived(apology=too_big)
        note = await (_hear if speech else _see)(services, media, data, payers)
    except (TelegramError, ModelError) as error:
        if patient and isinstance(error, ModelDown):
            raise
        note = ""
    return Perceived(note) if note else Perceived(apology=services.text(f"{media.kind}_failed"))


async def _hear(services: Services, media: Media, data: bytes, payers: list[int]) -> str:
    name = f"speech.{_EXTENSIONS.get(media.mime_type, 'ogg')}"
    heard = await ask.transcribe(services, name, data, media.seconds, payers=payers)
    return clip(clean(heard), MOST_TRANSCRIPT_CHARS)


async def _see(services: Services, media: Media, data: bytes, payers: list[int]) -> str:
    # As data, never as a link: Telegram's file links hold the bot's token.
    url = f"data:{media.mime_type};base64,{base64.b64encode(data).decode()}"
    messages: list[Message] = [
        {"role": "system", "content": instructions("vision")},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]},
    ]
    seen = await ask.complete(services, Request("vision", Spoken, messages), payers=payers)
    return seen.reply and f"[photo: {clip(one_line(seen.reply), MOST_DESCRIPTION_CHARS)}]"


def _store(services: Services, original: Entry, perceived: Perceived, chat: Chat) -> None:
    entry = chat.find(original.message_id)
    if entry is None:
        return
    entry.media, chat.reply_attempts = None, 0
    if perceived.note:
        entry.rewrite(perceived.note, entry.words, entry.version + 1)
        return
    if not entry.words:
        entry.owed = None
    now = services.clock.now()
    told = chat.window(
        f"media {entry.album or entry.message_id}", now, after(now, ONE_APOLOGY_SECS)
    )
    if not told.warned:
        told.warned = True
        tell(services, chat, perceived.apology, entry.topic_id)
