"""Sending the message at the head of a chat's outbox, part by part."""

from collections.abc import Callable
from contextlib import suppress

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.domain.messages.updates import Moved
from thinkmate_core.domain.replying import pacing
from thinkmate_core.domain.schedule import reply_due
from thinkmate_core.domain.text.markup import Part, to_parts
from thinkmate_core.domain.values import LONG_AGO, after, back_off
from thinkmate_core.errors import (
    ChatMoved,
    Refused,
    TelegramError,
    TryLater,
    Unconfirmed,
    Unreachable,
)
from thinkmate_core.flows.chat import membership
from thinkmate_core.flows.chat.lease import SOON_SECS, Holder
from thinkmate_core.flows.services import Services
from thinkmate_core.store import profiles
from thinkmate_core.telemetry import logger

FIRST_WAIT_SECS, LONGEST_WAIT_SECS = 1, 60


def is_idle(services: Services, chat: Chat) -> bool:
    due = reply_due(chat)
    return due is None or services.clock.until(due) > SOON_SECS


async def deliver(services: Services, holder: Holder) -> None:
    message = holder.chat.outbox[0]
    parts = to_parts(message.text, markdown=message.is_markdown)
    try:
        await _send_next_part(services, holder, message, parts)
    except TryLater as error:
        logger.warning("A send was put off", chat_id=holder.chat.id, detail=str(error))
        wait = error.retry_after
        await _record(services, holder, message, lambda chat, m: _put_off(services, m, wait))
    except ChatMoved as error:
        await membership.moved(services, Moved(holder.chat.id, error.new_id))
        await holder.refresh()
    except Unreachable:
        await holder.change(_shut_out)
        await membership.note_reach(services, holder.chat)
    except Refused as error:
        services.tally.failure("sending a message", error)
        await _record(services, holder, message, _close)
    else:
        last = message.parts_sent + 1 >= len(parts)
        await _record(services, holder, message, lambda chat, m: _sent(services, chat, m, last))
        if last:
            await _afterwards(services, holder.chat, message)


async def _send_next_part(
    services: Services, holder: Holder, message: Outgoing, parts: list[Part]
) -> None:
    if wait := pacing.seconds_to_send_slot(holder.chat, services.clock.now()):
        raise TryLater("the group's limit of messages a minute", wait)
    if message.parts_sent >= len(parts):
        return
    await holder.assure()
    # With no answer it has probably arrived, and a repeat would be worse than the doubt.
    with suppress(Unconfirmed):
        await services.telegram().send(
            holder.chat.telegram_id,
            parts[message.parts_sent],
            topic_id=message.topic_id,
            quote_id=None if message.parts_sent else message.quote_id,
            buttons=message.buttons if message.parts_sent + 1 == len(parts) else (),
        )


async def _record(
    services: Services, holder: Holder, message: Outgoing, rule: Callable[[Chat, Outgoing], None]
) -> None:
    def record(chat: Chat) -> None:
        chat.reply_attempts = 0
        # A check-in leaves the outbox by itself when the person writes.
        if current := next((m for m in chat.outbox if m.id == message.id), None):
            rule(chat, current)

    await holder.change(record, release_if=lambda chat: is_idle(services, chat))


def _put_off(services: Services, message: Outgoing, wait: float | None) -> None:
    now = services.clock.now()
    retry = message.retry = back_off(message.retry, now, FIRST_WAIT_SECS)
    retry.at = after(now, wait) if wait else min(retry.at, after(now, LONGEST_WAIT_SECS))


def _shut_out(chat: Chat) -> None:
    chat.absent = True
    chat.fall_silent()


def _close(chat: Chat, message: Outgoing) -> None:
    chat.outbox.remove(message)
    chat.settle(message.answers)


def _sent(services: Services, chat: Chat, message: Outgoing, last: bool) -> None:
    now = services.clock.now()
    pacing.take_send_slot(chat, now)
    message.parts_sent, message.retry = message.parts_sent + 1, None
    if not last:
        return
    _close(chat, message)
    if message.kind == "notice":
        return
    turn = Entry(
        message_id=message.id,
        role="assistant",
        sender_id=0,
        sender_name=services.settings.bot_name,
        content=message.text,
        created_at=now,
        topic_id=message.topic_id,
        answers=message.answers,
        to_user_id=message.to_user_id,
        off_record=message.off_record,
        confidential=message.confidential,
    )
    chat.messages.append(turn)
    if chat.is_group:
        chat.room.spoke_at, chat.room.spoke_in, chat.room.since_spoke = now, message.topic_id, 0


async def _afterwards(services: Services, chat: Chat, message: Outgoing) -> None:
    def count_unanswered(profile: Profile) -> None:
        if (profile.last_interaction_at or LONG_AGO) < message.created_at:
            profile.proactive_unanswered += 1

    names = {
        "reply": "replies",
        "checkin": "proactive",
        "reminder": "reminders",
        "notice": "notices",
    }
    services.tally.counts[f"{names[message.kind]}.sent"] += 1
    if message.kind == "checkin":
        await (await profiles.load(services.store, chat.id)).change(count_unanswered)
    if message.reaction and message.react_to:
        with suppress(TelegramError):  # A chat may forbid this emoji, or all of them.
            await services.telegram().react(chat.telegram_id, message.react_to, message.reaction)
