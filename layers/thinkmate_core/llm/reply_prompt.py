"""Prompts for speaking. What changes least comes first, so that providers can cache it."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import clip, one_line
from thinkmate_core.llm.prompting import as_data, instructions
from thinkmate_core.llm.request import Message

HISTORY_CHARS, BATCH_CHARS = 12_000, 24_000
REFERENCE_CITIES = (
    "America/Los_Angeles",
    "America/New_York",
    "Europe/London",
    "Europe/Berlin",
    "Asia/Kolkata",
    "Asia/Tokyo",
)


def history_for(chat: Chat, topic_id: int | None, *, trusted: int | None = None) -> list[Entry]:
    """The topic's newest settled turns. Confidential ones are shown only to `trusted`."""
    history: list[Entry] = []
    room = HISTORY_CHARS
    for entry in reversed(chat.messages):
        hidden = entry.confidential and entry.to_user_id != trusted
        if entry.topic_id != topic_id or entry.owed or entry.closed or hidden or not entry.content:
            continue
        room -= len(_render(entry, chat, HISTORY_CHARS))
        if room < 0 and history:
            break
        history.insert(0, entry)
    return history


def build(
    settings: Settings,
    chat: Chat,
    *,
    name: str,
    memory: str,
    history: Sequence[Entry],
    context: dict[str, object],
    newest: Sequence[Entry],
) -> list[Message]:
    subject = "this group" if chat.is_group else "them"
    system = [
        standing_instructions(settings, group=chat.is_group),
        f"# What you remember about {subject} ({as_data(name)})\n{memory or 'Nothing yet.'}",
    ]
    turns = [(entry.role, _render(entry, chat, HISTORY_CHARS)) for entry in history]
    given = {key: value for key, value in context.items() if value}
    fits = sum(len(_render(entry, chat, BATCH_CHARS)) for entry in newest) <= BATCH_CHARS
    share = BATCH_CHARS if fits else BATCH_CHARS // len(newest)
    turns += [("user", f"<context>{as_data(given)}</context>")]
    turns += [("user", _render(entry, chat, share)) for entry in newest]
    if turns[0][0] == "assistant":  # Some chat templates insist that a person speaks first.
        turns.insert(0, ("user", "(the conversation so far)"))
    messages: list[Message] = [{"role": "system", "content": "\n\n".join(system)}]
    for role, text in turns:
        if messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n{text}"
        else:
            messages.append({"role": role, "content": text})
    return messages


def standing_instructions(settings: Settings, *, group: bool) -> str:
    path = settings.persona_file
    persona = _persona(path) if path else instructions("persona")
    rules = [instructions("rules"), instructions("rules_group" if group else "rules_direct")]
    return "\n\n".join([persona.replace("{name}", settings.bot_name), *rules])


def time_context(now: datetime, zone: str | None, last_wrote: datetime | None) -> dict[str, object]:
    context: dict[str, object] = {
        "now": f"{now.astimezone(zone_of(zone)):%A %Y-%m-%d %H:%M} {zone or 'UTC'}"
    }
    if zone is None:
        context["their_zone"] = "unknown; elsewhere it is " + ", ".join(
            f"{now.astimezone(ZoneInfo(city)):%a %H:%M} in {city.partition('/')[2]}"
            for city in REFERENCE_CITIES
        )
    return context | {"they_last_wrote": last_wrote and _ago(now - last_wrote)}


@cache
def _persona(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig").strip()


def _ago(gap: timedelta) -> str:
    for unit, seconds in (("month", 2_592_000), ("week", 604_800), ("day", 86_400), ("hour", 3600)):
        if (count := int(gap.total_seconds() // seconds)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "within the hour"


def _render(entry: Entry, chat: Chat, chars: int) -> str:
    text = clip(entry.content, chars)
    if entry.role == "assistant":
        return text
    quote = entry.quote
    author = quote and ("you" if quote.sender_id == 0 else quote.sender_name)
    about = {
        "from": chat.is_group and f"{one_line(entry.sender_name)} #{entry.sender_id}",
        "forwarded_words_of": entry.forwarded_from,
        "replying_to": quote and {"author": author, "said": clip(quote.text, chars)},
    }
    if any(about.values()):
        return as_data({key: value for key, value in about.items() if value} | {"text": text})
    return re.sub(r"(?i)<(/?context>)", r"<\\\1", text)
