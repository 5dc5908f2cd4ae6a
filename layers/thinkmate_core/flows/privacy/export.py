"""Gathering everything that is stored about a person."""

from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.privacy.backup import Backup, SavedChat, SavedMember, SavedTurn
from thinkmate_core.domain.privacy.erasure import Cut, cut_of
from thinkmate_core.domain.values import FORMAT_VERSION
from thinkmate_core.errors import TelegramError, TryLater
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.recall.mentions import chats_of
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, groups, profiles, retired

UPLOAD_TRIES, LONGEST_WAIT_SECS = 3, 3


class Holdings(NamedTuple):
    backup: Backup
    cuts: list[Cut]
    """Exactly the turns that the backup has, so that a reset takes no others."""
    exists: bool


async def send_export(services: Services, asker: Asker) -> bool:
    """Send the asker their backup. False if Telegram would not take it."""
    asker.must_be_in_private()
    holdings = await gather(services, asker.user_id)
    return await upload(services, asker.user_id, holdings.backup, asker.topic_id)


async def export(services: Services, user_id: int) -> bytes | None:
    """For the operator: the person's backup file, or None if nothing is known of them."""
    holdings = await gather(services, user_id)
    return holdings.backup.to_bytes() if holdings.exists else None


async def gather(services: Services, user_id: int) -> Holdings:
    """Each thing is read before its archive, so one that moves meanwhile is still found."""
    db, now = services.db, services.clock.now()
    stored = await profiles.load(services.store, user_id)
    old = {r.item.id: r for r in [*stored.value.retiring, *await retired.of_owner(db, user_id)]}
    own, *others = [
        (await chats.load(services.store, i)).value for i in await chats_of(services, user_id)
    ]
    turns = await _turns(services, own, user_id)
    recent = max(0, len(turns) - services.settings.chat_buffer_trim)
    in_groups = [SavedChat(id=c.id, messages=await _turns(services, c, user_id)) for c in others]
    backup = Backup(
        format_version=FORMAT_VERSION,
        user_id=user_id,
        exported_at=now,
        user_profiles=stored.value,
        chat_buffers=SavedChat(id=user_id, messages=turns[recent:]),
        archived_turns=turns[:recent],
        archived_items=sorted(old.values(), key=lambda r: (r.retired_at, r.item.id)),
        reminders=own.agenda.reminders,
        reminders_awaiting_zone=own.agenda.awaiting_zone,
        group_turns=[group for group in in_groups if group.messages],
        chat_members=[SavedMember(**member) for member in await groups.memberships(db, user_id)],
    )
    cuts = [cut_of(chat, user_id) for chat in (own, *others)]
    return Holdings(backup, cuts, stored.exists or bool(turns or others))


async def upload(
    services: Services, chat_id: int, backup: Backup, topic_id: int | None = None
) -> bool:
    name, data = f"backup_{backup.user_id}.json", backup.to_bytes()
    for _ in range(UPLOAD_TRIES):
        try:
            await services.telegram().send_file(chat_id, name, data, topic_id=topic_id)
        except TryLater as error:
            if (wait := error.retry_after or 1) > LONGEST_WAIT_SECS:
                break
            await services.clock.sleep(wait)
        except TelegramError:
            break
        else:
            return True
    return False


async def _turns(services: Services, chat: Chat, user_id: int) -> list[SavedTurn]:
    archived = await archive.of_person(services.db, chat.id, user_id)
    learned = {turn.message_id for turn, done in archived if done}
    buffered = set(cut_of(chat, user_id).message_ids)
    turns = [
        SavedTurn(**turn.model_dump()) for turn, _ in archived if turn.message_id not in buffered
    ]
    turns += [
        SavedTurn(**entry.as_turn().model_dump(), off_record=entry.off_record)
        for entry in chat.messages
        if entry.message_id in buffered
    ]
    for turn in turns:
        turn.learned = turn.message_id in learned
    return turns
