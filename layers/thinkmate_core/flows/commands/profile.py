"""/profile and /why: seeing what is remembered, and where it came from."""

import math
import re
from collections.abc import Sequence

from thinkmate_core.domain.memory.items import PRIVATE, Item
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.outgoing import Button
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import clip, digest, one_line
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.store import archive, chats

PAGE_SIZE = 10
SOURCES_SHOWN, SOURCE_CHARS = 5, 400


def number_in(call: Call) -> int | None:
    match = re.fullmatch(r"#?(\d{1,6})", call.word)
    return int(match[1]) if match else None


def listed_id(call: Call) -> str | None:
    """The item with the argument's number in the list that this person last saw."""
    number, listed = number_in(call) or 0, call.chat.value.listed
    return listed[number - 1] if 1 <= number <= len(listed) else None


def pressed_item(call: Call, profile: Profile) -> Item | None:
    """A button has 64 bytes and an imported id may be any length, so it carries a digest."""
    handle = call.command.argument.rpartition(" ")[2]
    return next((item for item in profile.items if digest(item.id) == handle), None)


async def show(call: Call) -> Answer:
    return await _page(call, (await call.profile()).value, number_in(call) or 1)


async def pressed(call: Call) -> Answer:
    held = await call.profile()
    action = call.word.partition(" ")[0]
    if page := number_in(call):
        return await _page(call, held.value, page)

    def pin(profile: Profile) -> Item | None:
        if item := pressed_item(call, profile):
            item.pinned, profile.memory_changed_at = action == "pin", call.services.clock.now()
        return item

    item = await held.change(pin)
    if item is None:
        return call.say("stale")
    return call.say("pinned" if item.pinned else "unpinned", item=describe(item))


async def why(call: Call) -> Answer:
    profile = (await call.profile()).value
    item = (
        pressed_item(call, profile)
        if call.command.press_id
        else profile.find(listed_id(call) or "")
    )
    if item is None:
        return call.say("stale" if call.command.press_id else "unknown_item")
    chat_id = profile.id if item.scope == PRIVATE else int(item.scope)
    turns = await archive.by_id(call.services.db, chat_id, item.source_message_ids)
    buffered = (await chats.load(call.services.store, chat_id)).value.messages
    sources = {
        t.message_id: t for t in [*turns, *buffered] if t.message_id in item.source_message_ids
    }
    zone = zone_of(profile.timezone)
    lines = [
        call.text(
            "why_source",
            date=turn.created_at.astimezone(zone).date(),
            words=clip(turn.content, SOURCE_CHARS),
        )
        for turn in list(sources.values())[:SOURCES_SHOWN]
    ]
    return call.say(
        "why",
        item=describe(item),
        where=(await _places(call, [item]))[item.scope],
        date=item.created_at.astimezone(zone).date(),
        sources="\n".join(lines)
        or call.text("why_gone" if item.source_message_ids else "why_told"),
    )


async def _page(call: Call, profile: Profile, page: int) -> Answer:
    items = profile.items
    await call.chat.change(lambda chat: setattr(chat, "listed", [item.id for item in items]))
    pages = max(1, math.ceil(len(items) / PAGE_SIZE))
    page = min(page, pages)
    numbered = list(enumerate(items, 1))[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    places = await _places(call, items)
    traits = profile.traits() if page == 1 else []
    lines = [call.text(f"profile_{name}", value=value) for name, value in traits]
    for number, item in numbered:
        where = f" ({places[item.scope]})" if places.keys() != {PRIVATE} else ""
        lines.append(f"{number}. {'📌 ' if item.pinned else ''}{describe(item)}{where}")
    if not lines:
        return call.say("profile_empty")
    rows = [_item_buttons(call, number, item) for number, item in numbered]
    turns = {"button_previous": page - 1, "button_next": page + 1}
    rows.append(
        call.buttons(
            *((call.text(k), "profile", str(to)) for k, to in turns.items() if 1 <= to <= pages)
        )
    )
    text = "\n".join([call.text("profile", page=page, pages=pages), *lines])
    return Answer(text, [row for row in rows if row], replaces=bool(call.command.press_id))


def _item_buttons(call: Call, number: int, item: Item) -> list[Button]:
    handle, pin = digest(item.id), "unpin" if item.pinned else "pin"
    return call.buttons(
        (call.text(f"button_{pin}", number=number), "profile", f"{pin} {handle}"),
        (call.text("button_forget", number=number), "forget", f"item {handle}"),
        (call.text("button_why", number=number), "why", handle),
    )


async def _places(call: Call, items: Sequence[Item]) -> dict[str, str]:
    groups = {int(item.scope) for item in items if item.scope != PRIVATE}
    titles = await chats.titles(call.services.db, groups) if groups else {}
    places = {PRIVATE: call.text("learned_in_private")}
    for group in groups:
        title = one_line(titles.get(group, "")) or call.text("a_group")
        places[str(group)] = call.text("learned_in_group", title=title)
    return places
