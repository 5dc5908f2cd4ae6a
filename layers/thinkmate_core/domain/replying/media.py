"""Which recordings and pictures are opened, and what their words or a failure do to the chat."""

from datetime import datetime
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.entries import Media
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.values import after

# A bot cannot download more than 20 MB.
MOST_MEGABYTES = {"speech": 20, "photo": 10}
MOST_MINUTES = 10
ONE_APOLOGY_SECS, PATIENCE_SECS = 8, 300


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


def waits_out_an_outage(batch: Batch, now: datetime) -> bool:
    """As text does, unless there are words to reply to meanwhile."""
    wordless = not any(entry.words for entry in batch.entries)
    return wordless and now < after(batch.began_at, PATIENCE_SECS)


def store_perceived(chat: Chat, message_id: str, perceived: Perceived, now: datetime) -> None:
    entry = chat.find(message_id)
    if entry is None:
        return
    entry.media = None
    chat.replies.note_progress()
    if perceived.note:
        entry.rewrite(perceived.note, entry.words, entry.version + 1)
        return
    if not entry.words:
        entry.owed = None
    name = f"media {entry.album or entry.message_id}"
    if chat.limits.window(name, now, after(now, ONE_APOLOGY_SECS)).first_warning():
        chat.replies.tell(perceived.apology, now, entry.topic_id)
