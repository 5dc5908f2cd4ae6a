"""Being added, removed, blocked and unblocked, and a group becoming a supergroup."""

from functools import partial

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.updates import Membership, Moved
from thinkmate_core.domain.values import Retry, after
from thinkmate_core.flows.chat.admission import admit, is_allowed
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_reply
from thinkmate_core.store import chats, profiles
from thinkmate_core.store.versioned import Held

# Telegram may announce a new supergroup as a join, just before saying which group it was.
INTRO_DELAY_SECS = 2


async def changed(services: Services, news: Membership) -> None:
    arrival = await admit(services, news.chat_id, news.chat_id)
    if arrival is None:
        return
    introduces = services.settings.group_intro_on_join and arrival.standing.group_enabled

    def note(chat: Chat) -> None:
        # The old id of a supergroup may yet report that the bot has left.
        if news.stamp <= chat.membership_stamp or news.chat_id != chat.telegram_id:
            return
        chat.membership_stamp, chat.absent = news.stamp, not news.present
        if chat.absent:
            chat.fall_silent()
        elif chat.is_group and introduces and not chat.room.introduced:
            later = after(services.clock.now(), INTRO_DELAY_SECS)
            tell(services, chat, services.text("intro")).retry = Retry(failures=0, at=later)
        chat.room.introduced = chat.is_group and news.present

    await arrival.chat.change(note)
    await note_reach(services, arrival.chat.value)
    await wake_for_reply(services, arrival.chat.value)


async def note_reach(services: Services, chat: Chat) -> None:
    """Being blocked is kept apart from opting out, and ends when the person returns."""

    def mark(profile: Profile) -> None:
        profile.blocked = chat.absent

    if not chat.is_group and (held := await profiles.load(services.store, chat.id)).exists:
        await held.change(mark)


async def moved(services: Services, move: Moved) -> None:
    """Everything stays under the group's first id, so one write moves it all."""
    if not is_allowed(services, move.old_id, move.new_id):
        return

    def readdress(chat: Chat) -> None:
        if chat.address == move.new_id:
            return
        chat.address, chat.absent, chat.room.introduced = move.new_id, False, True
        for entry in chat.messages:  # Message ids start again in the supergroup.
            entry.telegram_id = None
        for message in chat.outbox:
            message.quote_id = message.react_to = None

    home = await chats.load(services.store, move.old_id)
    await home.change(readdress)
    await _absorb(services, home, await chats.load(services.store, move.new_id))
    await wake_for_reply(services, home.value)


async def _absorb(services: Services, home: Held[Chat], early: Held[Chat]) -> None:
    """Take in what reached the new id before we knew whose it was."""

    def take(chat: Chat, source: Chat) -> None:
        for stamp in source.seen:
            chat.first_sight(stamp)
        for entry in source.messages:
            if not chat.find(entry.message_id):
                chat.messages.append(entry.model_copy(update={"archived": False}))

    while early.exists:
        await home.change(partial(take, source=early.value))
        if await chats.delete_unchanged(services.db, early.value):
            return
        await early.reload()
