"""/remember, /recall, /undo and /new."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory import tidying
from thinkmate_core.domain.memory.items import MAX_ITEM_CHARS, PRIVATE, Fact, same
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Turn
from thinkmate_core.domain.privacy.erasure import mentions
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import clip, one_line
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.recall import mentions as find
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.store import chats, retired

MATCHES_SHOWN = 15
RECALL_CHARS = 4000


async def remember(call: Call) -> Answer:
    text, now = one_line(call.command.argument), call.services.clock.now()
    if not text:
        return call.say("remember_usage")
    if len(text) > MAX_ITEM_CHARS:
        return call.say("remember_too_long", limit=MAX_ITEM_CHARS)

    def pin(profile: Profile) -> None:
        fact = Fact(id=call.work_id, text=text, created_at=now, updated_at=now)
        known = next((item for item in profile.items if same(item, fact)), None)
        (known or fact).pinned = True
        if known is None:
            profile.add(fact)
        profile.changed(PRIVATE, now)

    await (await call.profile()).change(pin)
    return call.say("remembered", item=text)


async def search(call: Call) -> Answer:
    """What a reply would recall, after the profile, the buffer and their lines in groups."""
    words = call.command.argument
    if not words:
        return call.say("recall_usage")
    profile = (await call.profile()).value
    zone = zone_of(profile.timezone)
    items = [item for item in profile.items if mentions(item.text, [words])]
    fresh = [e for e in call.chat.value.messages if not e.archived and mentions(e.content, [words])]
    in_groups: list[Turn] = []
    for chat_id in (await find.chats_of(call.services, call.user_id))[1:]:
        group = (await chats.load(call.services.store, chat_id)).value
        in_groups += await find.stating(call.services, group, call.user_id, [words])
    found = [(item.created_at, describe(item)) for item in items[:MATCHES_SHOWN]]
    turns = [*in_groups[-MATCHES_SHOWN:], *fresh[-MATCHES_SHOWN:]]
    found += [(e.created_at, f"{e.sender_name}: {e.content}") for e in turns]
    lines = [f"{at.astimezone(zone).date()} {clip(one_line(t), MAX_ITEM_CHARS)}" for at, t in found]
    budget = call.services.settings.recall_budget_chars or RECALL_CHARS
    lines += await recall(
        call.services,
        call.user_id,
        words,
        exclude_texts=[text for _, text in found],
        budget=budget,
        zone=zone,
    )
    return Answer("\n".join(lines)) if lines else call.say("recall_nothing")


async def undo(call: Call) -> Answer:
    services, held = call.services, await call.profile()
    if call.work_id in held.value.applied:
        return call.say("undone")
    if not held.value.changes:
        return call.say("undo_nothing")
    change = held.value.changes[-1]
    old = [*held.value.retiring, *await retired.of_owner(services.db, call.user_id, change.retired)]

    def take_back(profile: Profile) -> tidying.Undone | None:
        if change not in profile.changes or not profile.first_time(call.work_id):
            return None
        return tidying.undo(profile, change, {r.item.id: r.item for r in old}, services.clock.now())

    undone = await held.change(take_back)
    if undone is None:
        return call.say("undo_nothing")
    await retired.delete(services.db, call.user_id, [item.id for item in undone.restored])
    await archive_retired(services, held)
    lines = [call.text("undo_taken", item=describe(item)) for item in undone.taken]
    lines += [call.text("undo_restored", item=describe(item)) for item in undone.restored]
    return Answer("\n".join([call.text("undone"), *lines]))


async def start_afresh(call: Call) -> Answer:
    def close(chat: Chat) -> None:
        for entry in chat.messages:
            if entry.topic_id == call.command.topic_id and not entry.owed:
                entry.closed = True

    await call.chat.change(close)
    return call.say("new")
