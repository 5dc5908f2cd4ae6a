"""What a message holds besides words, as a short note that the model can answer honestly."""

from thinkmate_core.bot import wire
from thinkmate_core.domain.messages.entries import Media
from thinkmate_core.domain.values import clip, one_line

NOTE_CHARS = 400
# Vision models scale anything larger down themselves.
WIDEST_PHOTO = 1280


def note_for(message: wire.Message) -> str:
    what = _what(message)
    return f"[{clip(one_line(what), NOTE_CHARS)}]" if what else ""


def media_of(message: wire.Message) -> Media | None:
    if speech := message.voice or message.audio or message.video_note:
        return Media(
            kind="speech",
            file_id=speech.file_id,
            mime_type="video/mp4" if message.video_note else speech.mime_type,
            size=speech.file_size,
            seconds=speech.duration,
        )
    if not message.photo:
        return None
    sizes = sorted(message.photo, key=lambda size: max(size.width, size.height))
    fitting = [size for size in sizes if max(size.width, size.height) <= WIDEST_PHOTO]
    best = fitting[-1] if fitting else sizes[0]
    return Media(kind="photo", file_id=best.file_id, mime_type="image/jpeg", size=best.file_size)


def _what(m: wire.Message) -> str:
    if m.sticker:
        return f"sticker {m.sticker.emoji}"
    if m.poll:
        return f"poll: {m.poll.question} ({' / '.join(option.text for option in m.poll.options)})"
    if m.venue:
        return f"place: {m.venue.title}, {m.venue.address}"
    if m.location:
        return f"location: {m.location.latitude:.2f}, {m.location.longitude:.2f}"
    if m.contact:
        return f"contact card: {m.contact.first_name}"
    if m.dice:
        return f"dice {m.dice.emoji}: {m.dice.value}"
    unopened = {
        "photo": m.photo,
        "voice note": m.voice,
        "audio file": m.audio,
        "video note": m.video_note,
        "video": m.video,
        "GIF": m.animation,  # It comes with a document too.
        f"document {m.document.file_name if m.document else ''}": m.document,
        "story": m.story,
        "game": m.game,
        "checklist": m.checklist,
        "paid media": m.paid_media,
        "formatted post": m.rich_message and not m.text,
    }
    return next((f"{kind.strip()}, not opened" for kind, sent in unopened.items() if sent), "")
