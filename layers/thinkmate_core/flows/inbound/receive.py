"""The HTTP step: store an update, so that it can be acknowledged."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound import routing
from thinkmate_core.domain.inbound.routing import Route, Standing
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.messages.updates import (
    Command,
    Edited,
    Identity,
    Membership,
    Moved,
    Said,
    Update,
)
from thinkmate_core.errors import Busy
from thinkmate_core.flows.chat import membership
from thinkmate_core.flows.chat.admission import admit, within_flood_limit
from thinkmate_core.flows.commands.running import receive_command
from thinkmate_core.flows.identity import identity
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_memory, wake_for_reply
from thinkmate_core.store import archive, groups

# Past this, Telegram is left to hold the chat's messages until memory work has caught up.
# It keeps a buffer well inside MongoDB's 16 MB.
MOST_BUFFERED_CHARS = 2_000_000


async def receive(services: Services, update: Update) -> None:
    match update:
        case Said():
            await _said(services, update)
        case Edited():
            await _edited(services, update)
        case Command():
            await receive_command(services, update)
        case Membership():
            await membership.changed(services, update)
        case Moved():
            await membership.moved(services, update)


async def _said(services: Services, said: Said) -> None:
    sender_id = said.entry.sender_id
    arrival = await admit(services, said.chat_id, sender_id)
    if arrival is None or not arrival.standing.group_enabled:
        return
    held = arrival.chat
    if sum(len(entry.content) for entry in held.value.messages) > MOST_BUFFERED_CHARS:
        await wake_for_memory(services, held.value)
        raise Busy("the chat's buffer is full")
    me = await identity(services) if held.value.is_group else None
    roll = services.dice()
    route = await held.change(
        lambda chat: _accept(services, chat, said, arrival.standing, me, roll)
    )
    chat = held.value
    if route or chat.outbox or not chat.is_group:
        await wake_for_reply(services, chat)
    if chat.is_group and (change := routing.affinity_change(route, said.entry)):
        await groups.move_affinity(services.store, chat.id, sender_id, change)


def _accept(
    services: Services, chat: Chat, said: Said, standing: Standing, me: Identity | None, roll: float
) -> Route | None:
    settings, now = services.settings, services.clock.now()
    entry = said.entry.model_copy(update={"received_at": now}, deep=True)
    if (
        not standing.group_enabled
        or not chat.first_sight(said.stamp)
        or chat.find(entry.message_id)
    ):
        return None
    if not within_flood_limit(services, chat, entry.sender_id, entry.topic_id):
        return None
    route = routing.route(chat, said, standing, me, settings, now, roll) if me else "addressed"
    if len(entry.words) > settings.max_input_chars:
        if route == "addressed":
            too_long = services.text("too_long", limit=settings.max_input_chars)
            tell(services, chat, too_long, entry.topic_id)
        return None
    if me:
        routing.note_message(chat, route, settings, now)
        chat.room.title = said.chat_title
        chat.room.screen(entry)
    chat.heard_from(said.stamp)
    entry.off_record = not standing.memory_enabled
    chat.insert(entry)
    if route in ("addressed", "continued"):
        for part in _album_of(chat, entry):
            part.owed = "addressed"
    elif route:
        entry.owed = "optional"
    return route


def _album_of(chat: Chat, entry: Entry) -> list[Entry]:
    """A mention in any caption addresses the parts that came before it too."""
    parts = [e for e in chat.messages if entry.album and e.album == entry.album and e.media]
    return [*parts, entry]


async def _edited(services: Services, edited: Edited) -> None:
    arrival = await admit(services, edited.chat_id, edited.entry.sender_id)
    too_long = len(edited.entry.words) > services.settings.max_input_chars
    if arrival is None or not arrival.standing.group_enabled or too_long:
        return
    new, recorded = edited.entry, arrival.standing.memory_enabled

    def correct(chat: Chat) -> bool:
        entry = chat.find(new.message_id)
        if entry and entry.version < new.version and entry.words != new.words:
            entry.rewrite(entry.note, new.words, new.version)
            entry.off_record = entry.off_record or not recorded
        return entry is not None

    def learn_again(chat: Chat) -> None:
        chat.backlog = True
        chat.void_learning()

    held = arrival.chat
    buffered = await held.change(correct)
    if not buffered and recorded and await archive.correct(services.store, held.value.id, new):
        await held.change(learn_again, force=True)
