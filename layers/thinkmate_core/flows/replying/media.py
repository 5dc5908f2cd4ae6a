"""Turning recordings and pictures into words, so that they are remembered like any message."""

import base64
from functools import partial

from thinkmate_core.domain.messages.entries import Media
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.media import (
    Perceived,
    refusal_of,
    store_perceived,
    waits_out_an_outage,
)
from thinkmate_core.domain.values import clean, clip, one_line
from thinkmate_core.errors import ModelDown, ModelError, TelegramError
from thinkmate_core.flows import model_calls
from thinkmate_core.flows.chat.lease import Holder
from thinkmate_core.flows.services import Services
from thinkmate_core.llm.outputs import Spoken
from thinkmate_core.llm.prompts.prompting import instructions
from thinkmate_core.llm.request import Message, Request
from thinkmate_core.store import profiles

MOST_TRANSCRIPT_CHARS, MOST_DESCRIPTION_CHARS = 16_000, 600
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


async def perceive(services: Services, holder: Holder, batch: Batch) -> Batch:
    """The batch with its media in words, less what is left with nothing to answer."""
    patient = waits_out_an_outage(batch, services.clock.now())
    for entry in batch.entries:
        if entry.media and entry.owed == "addressed":
            payers = list(dict.fromkeys([holder.chat.id, entry.sender_id]))
            perceived = await _perceive(services, entry.media, payers, patient)
            await holder.change(
                partial(
                    store_perceived,
                    message_id=entry.message_id,
                    perceived=perceived,
                    now=services.clock.now(),
                )
            )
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
    if refusal := refusal_of(media, media.size, services.occasion()):
        return refusal
    try:
        data = await services.telegram().download(media.file_id)
        if refusal := refusal_of(media, len(data), services.occasion()):
            return refusal
        note = await (_hear if media.kind == "speech" else _see)(services, media, data, payers)
    except (TelegramError, ModelError) as error:
        if patient and isinstance(error, ModelDown):
            raise
        note = ""
    return Perceived(note) if note else Perceived(apology=services.texts(f"{media.kind}_failed"))


async def _hear(services: Services, media: Media, data: bytes, payers: list[int]) -> str:
    name = f"speech.{_EXTENSIONS.get(media.mime_type, 'ogg')}"
    heard = await model_calls.transcribe(services, name, data, media.seconds, payers=payers)
    return clip(clean(heard), MOST_TRANSCRIPT_CHARS)


async def _see(services: Services, media: Media, data: bytes, payers: list[int]) -> str:
    # As data, never as a link: Telegram's file links hold the bot's token.
    url = f"data:{media.mime_type};base64,{base64.b64encode(data).decode()}"
    messages: list[Message] = [
        {"role": "system", "content": instructions("vision")},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]},
    ]
    seen = await model_calls.complete(services, Request("vision", Spoken, messages), payers=payers)
    return seen.reply and f"[photo: {clip(one_line(seen.reply), MOST_DESCRIPTION_CHARS)}]"
