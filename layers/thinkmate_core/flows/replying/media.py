"""Turning recordings and pictures into words, so that they are remembered like any message."""

import base64
from functools import partial

from thinkmate_core.domain.messages import formats
from thinkmate_core.domain.messages.entries import Media
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.media import (
    Perceived,
    already_heard,
    as_heard,
    refusal_of,
    seconds_of,
    store_perceived,
    store_quoted,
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
MOST_QUESTION_CHARS = 500


async def perceive(services: Services, holder: Holder, batch: Batch) -> Batch:
    """The batch with its media in words, less what is left with nothing to answer."""
    patient = waits_out_an_outage(batch, services.clock.now())
    for entry in batch.entries:
        if entry.owed != "addressed":
            continue
        payers = list(dict.fromkeys([holder.chat.id, entry.sender_id]))
        if entry.media:
            perceived = await _perceive(services, entry.media, payers, patient)
            now = services.clock.now()
            await holder.change(
                partial(store_perceived, opened=entry, perceived=perceived, now=now)
            )
        if entry.quote and (media := entry.quote.media):
            note = already_heard(holder.chat, entry.quote) or (
                (await _perceive(services, media, payers, patient, entry.words)).note
            )
            await holder.change(partial(store_quoted, message_id=entry.message_id, note=note))
    left = [e for e in holder.chat.messages if e.owed and e.message_id in batch.ids]
    if not left and not holder.chat.is_group:  # No reply will note that they wrote.
        last = batch.last
        await profiles.touch(
            services.store, last.sender_id, last.sender_name, last.username, last.arrived_at
        )
    return Batch(left)


async def _perceive(
    services: Services, media: Media, payers: list[int], patient: bool, question: str = ""
) -> Perceived:
    if refusal := refusal_of(media, media.size, services.occasion()):
        return refusal
    try:
        data = await services.telegram().download(media.file_id)
        if refusal := refusal_of(media, len(data), services.occasion()):
            return refusal
        if media.kind == "speech":
            note = await _hear(services, media, data, payers)
        else:
            note = await _see(services, media, data, payers, question)
    except (TelegramError, ModelError) as error:
        if patient and isinstance(error, ModelDown):
            raise
        note = ""
    return Perceived(note) if note else Perceived(apology=services.texts(f"{media.kind}_failed"))


async def _hear(services: Services, media: Media, data: bytes, payers: list[int]) -> str:
    # Transcription servers go by the file's extension.
    name = f"speech.{formats.true_sound_extension(data, media.mime_type, media.extension)}"
    seconds = seconds_of(media, len(data))
    heard = await model_calls.transcribe(services, name, data, seconds, payers=payers)
    return as_heard(media, clip(clean(heard), MOST_TRANSCRIPT_CHARS))


async def _see(
    services: Services, media: Media, data: bytes, payers: list[int], question: str
) -> str:
    mime_type = formats.true_picture_type(data, media.mime_type)
    asked = [{"type": "text", "text": clip(question, MOST_QUESTION_CHARS)}] if question else []
    # As data, never as a link: Telegram's file links hold the bot's token.
    url = f"data:{mime_type};base64,{base64.b64encode(data).decode()}"
    messages: list[Message] = [
        {"role": "system", "content": instructions("vision")},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}, *asked]},
    ]
    seen = await model_calls.complete(services, Request("vision", Spoken, messages), payers=payers)
    return seen.reply and f"[photo: {clip(one_line(seen.reply), MOST_DESCRIPTION_CHARS)}]"
