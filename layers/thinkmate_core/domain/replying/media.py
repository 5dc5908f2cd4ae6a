"""Which recordings and pictures are opened, and what their words or a failure do to the chat."""

from datetime import datetime
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.entries import Entry, Media, Quote
from thinkmate_core.domain.messages.quoting import quoted
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.values import after, clip

# A bot cannot download more than 20 MB.
MOST_MEGABYTES = {"speech": 20, "photo": 10}
MOST_MINUTES = 10
ONE_APOLOGY_SECS, PATIENCE_SECS = 8, 300
MOST_QUOTED_CHARS = 10_000
# Speech at 32 kbit/s.
BYTES_A_SECOND = 4000


class Perceived(NamedTuple):
    note: str = ""
    apology: str = ""


def refusal_of(media: Media, size: int, at: Occasion) -> Perceived | None:
    settings, megabytes = at.settings, MOST_MEGABYTES[media.kind]
    speech = media.kind == "speech"
    if not (settings.llm_transcription_model if speech else settings.llm_vision_model):
        return Perceived(apology=at.texts(f"{media.kind}_off"))
    if size > megabytes * 2**20 or media.seconds > MOST_MINUTES * 60:
        too_big = at.texts(f"{media.kind}_too_big", minutes=MOST_MINUTES, megabytes=megabytes)
        return Perceived(apology=too_big)
    return None


def seconds_of(media: Media, size: int) -> int:
    """A recording that was sent as a document comes with no length."""
    return media.seconds or min(size // BYTES_A_SECOND, MOST_MINUTES * 60)


def already_heard(chat: Chat, quote: Quote) -> str:
    """The transcript of a recording that is replied to, if the buffer has it."""
    if quote.media is None or quote.media.kind != "speech" or not quote.attached:
        return ""
    heard = (e for e in chat.messages if e.attached == quote.attached and e.note != quote.note)
    return next((entry.note for entry in heard), "")


def as_heard(media: Media, transcript: str) -> str:
    return f"[{media.source}] {quoted(transcript)}" if media.source and transcript else transcript


def waits_out_an_outage(batch: Batch, now: datetime) -> bool:
    """As text does, unless there are words to reply to meanwhile."""
    wordless = not any(entry.words for entry in batch.entries)
    return wordless and now < after(batch.began_at, PATIENCE_SECS)


def store_quoted(chat: Chat, message_id: str, note: str) -> None:
    """It goes into the quote, which is never learned from. With no note, it stays "not opened"."""
    chat.replies.note_progress()
    entry = chat.find(message_id)
    if entry is None or (quote := entry.quote) is None:
        return
    quote.media = None
    if note:
        words, quote.note = quote.text.removeprefix(quote.note), ""
        quote.text = clip(note, MOST_QUOTED_CHARS) + words


def store_perceived(chat: Chat, opened: Entry, perceived: Perceived, now: datetime) -> None:
    entry = chat.find(opened.message_id)
    if entry is None or entry.media is None or entry.attached != opened.attached:
        return  # Erased or replaced meanwhile.
    source, entry.media = entry.media.source, None
    chat.replies.note_progress()
    if perceived.note:
        entry.rewrite(perceived.note, entry.words, entry.version + 1)
        if source and not entry.words:
            entry.forwarded_from = entry.forwarded_from or source
        return
    if not entry.words:
        entry.owed = None
    name = f"media {entry.album or entry.message_id}"
    if chat.limits.window(name, now, after(now, ONE_APOLOGY_SECS)).first_warning():
        chat.replies.tell(perceived.apology, now, entry.topic_id)
