"""Turning what was sent with a message into words, before the message is answered."""

import base64
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from thinkmate_core.domain.messages import formats
from thinkmate_core.domain.messages.entries import Entry, Media
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.documents import waits_until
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
from thinkmate_core.flows.documents.receiving import open_document
from thinkmate_core.flows.services import Services
from thinkmate_core.llm.outputs import Spoken
from thinkmate_core.llm.prompts.prompting import instructions
from thinkmate_core.llm.request import Message, Request
from thinkmate_core.store import profiles

MOST_TRANSCRIPT_CHARS, MOST_DESCRIPTION_CHARS = 16_000, 2000
MOST_QUESTION_CHARS = 1024  # A whole caption.
LARGE_BYTES = 2**19


async def perceive(services: Services, holder: Holder, batch: Batch) -> Batch:
    """The batch with its media in words, less what has nothing to answer, or must wait."""
    for entry in batch.entries:
        if entry.owed == "addressed":
            async with _room_for(services, entry.media):
                await _open_own(services, holder, batch, entry)
            async with _room_for(services, entry.quote.media if entry.quote else None):
                await _open_quoted(services, holder, batch, entry)
    left = Batch([entry for entry in holder.chat.answerable() if entry.message_id in batch.ids])
    if any(entry.media and entry.owed == "addressed" for entry in left.entries):
        return Batch([])  # An edit has brought another file, which the next round opens.
    if left.entries and (until := waits_until(holder.chat, left, services.clock.now())):
        await holder.change(partial(left.put_off, until=until))
        return Batch([])
    if not left.entries and not holder.chat.is_group:  # No reply will note that they wrote.
        last = batch.last
        await profiles.touch(
            services.store, last.sender_id, last.sender_name, last.username, last.arrived_at
        )
    return left


def _room_for(services: Services, media: Media | None) -> AbstractAsyncContextManager[None]:
    if media and media.kind == "document":
        return services.crowd.parsing
    is_small = media is None or 0 < media.size <= LARGE_BYTES
    return nullcontext() if is_small else services.crowd.large_files


async def _open_own(services: Services, holder: Holder, batch: Batch, entry: Entry) -> None:
    if entry.media and entry.media.kind == "document":
        await open_document(services, holder, entry, entry.media, quoted=False)
    elif entry.media:
        perceived, now = await _perceive(services, holder, batch, entry.media), services.clock.now()
        await holder.change(partial(store_perceived, opened=entry, perceived=perceived, now=now))


async def _open_quoted(services: Services, holder: Holder, batch: Batch, entry: Entry) -> None:
    if not (quote := entry.quote) or not quote.media:
        return
    if quote.media.kind != "document":
        note = already_heard(holder.chat, quote) or (
            (await _perceive(services, holder, batch, quote.media)).note
        )
        await holder.change(partial(store_quoted, message_id=entry.message_id, note=note))
    elif quote.sender_id:  # The bot's own files are backups.
        await open_document(services, holder, entry, quote.media, quoted=True)


async def _perceive(services: Services, holder: Holder, batch: Batch, media: Media) -> Perceived:
    payers = list(dict.fromkeys([holder.chat.id, batch.last.sender_id]))
    if refusal := refusal_of(media, media.size, services.occasion()):
        return refusal
    try:
        data = await services.download(media.file_id)
        if refusal := refusal_of(media, len(data), services.occasion()):
            return refusal
        await holder.refresh()  # It may have been erased while it waited, or was fetched.
        if media.kind == "speech":
            note = await _hear(services, media, data, payers)
        else:
            note = await _see(
                services, media, data, payers, "\n".join(e.words for e in batch.entries).strip()
            )
    except (TelegramError, ModelError) as error:
        if isinstance(error, ModelDown) and waits_out_an_outage(batch, services.clock.now()):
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
