"""Answering one batch: think early, and speak after the pause."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.replying import pacing
from thinkmate_core.domain.replying.pacing import Batch
from thinkmate_core.domain.values import after, next_midnight
from thinkmate_core.errors import CapReached, ModelDown, ModelError, TelegramError
from thinkmate_core.flows.chat.lease import Holder, wait_for
from thinkmate_core.flows.notices import apologise, tell
from thinkmate_core.flows.replying.deliver import is_idle
from thinkmate_core.flows.replying.draft import Draft, compose, save_draft
from thinkmate_core.flows.replying.media import perceive
from thinkmate_core.flows.services import Services
from thinkmate_core.store import groups

TYPING_SECS = 4
# How long an answer is still worth giving: after an outage, and when nobody asked for it.
OUTAGE_PATIENCE_SECS, OPTIONAL_PATIENCE_SECS = 900, 300
SHORTEST_WAIT_SECS, LONGEST_WAIT_SECS = 5, 60


async def answer(services: Services, holder: Holder, batch: Batch) -> None:
    now = services.clock.now()
    if not batch.addressed and now > after(batch.began_at, OPTIONAL_PATIENCE_SECS):
        await holder.change(lambda chat: chat.settle(batch.ids))
        return
    if _is_too_fast(services, holder.chat.model_copy(deep=True), batch):
        await holder.change(lambda chat: _is_too_fast(services, chat, batch))
        return
    try:
        async with _typing(services, holder.chat, batch):
            if services.settings.think_early and await _answer_early(services, holder, batch):
                return
            whole = await perceive(
                services, holder, await _after_the_pause(services, holder, batch)
            )
            if whole.entries:
                batch = whole
                draft = await compose(services, holder.chat, batch)
                await _save(services, holder, batch, draft, unless_outdated=False)
    except (ModelError, CapReached) as error:
        failure = error
        await holder.change(
            lambda chat: _failed(services, chat, batch, failure),
            release_if=lambda chat: is_idle(services, chat),
        )


async def _answer_early(services: Services, holder: Holder, batch: Batch) -> bool:
    """False when more came from the sender, and the draft is thrown away."""
    settings, clock = services.settings, services.clock
    batch = await perceive(services, holder, batch)
    if not batch.entries or not batch.as_of(holder.chat).reads_as(batch):
        return not batch.entries
    drafting = asyncio.create_task(compose(services, holder.chat, batch))
    try:
        # A slow draft that is already out of date must not hold up the redo.
        if (open_for := clock.until(batch.closes_at(settings))) > 0:
            await asyncio.wait([drafting], timeout=open_for)
            if not drafting.done() and not batch.as_of(await holder.refresh()).reads_as(batch):
                return False
        draft = await drafting
    finally:
        drafting.cancel()
        await asyncio.gather(drafting, return_exceptions=True)
    await clock.sleep(clock.until(batch.quiet_at(settings)))
    return await _save(services, holder, batch, draft, unless_outdated=True)


async def _after_the_pause(services: Services, holder: Holder, batch: Batch) -> Batch:
    while (batch := batch.as_of(holder.chat)).entries:
        wait = services.clock.until(batch.quiet_at(services.settings))
        if not wait:
            break
        await services.clock.sleep(wait)
        await holder.refresh()
    return batch


async def _save(
    services: Services, holder: Holder, batch: Batch, draft: Draft, *, unless_outdated: bool
) -> bool:
    def save(chat: Chat) -> bool:
        if unless_outdated and not batch.as_of(chat).reads_as(batch):
            return False
        now = services.clock.now()
        pacing.reply_window(chat, batch.last.sender_id, services.settings, now).count += 1
        chat.outage_told, chat.reply_attempts = [], 0
        save_draft(services, chat, batch, draft)
        return True

    saved = await holder.change(save, release_if=lambda chat: is_idle(services, chat))
    if saved and draft.affinity_change:
        sender_id = batch.last.sender_id
        await groups.move_affinity(services.store, holder.chat.id, sender_id, draft.affinity_change)
    return saved


def _is_too_fast(services: Services, chat: Chat, batch: Batch) -> bool:
    """If so, the batch is put off until the sender's window ends."""
    settings = services.settings
    window = pacing.reply_window(chat, batch.last.sender_id, settings, services.clock.now())
    if window.count < settings.rate_limit_max_requests:
        return False
    pacing.put_off(chat, batch, window.until)
    if batch.addressed and not window.warned:
        window.warned = True
        tell(services, chat, services.text("too_fast"), batch.last.topic_id)
    return True


def _failed(services: Services, chat: Chat, batch: Batch, error: Exception) -> None:
    now, topic_id, sender_id = services.clock.now(), batch.last.topic_id, batch.last.sender_id
    chat.reply_attempts = 0
    if not batch.addressed:
        chat.settle(batch.ids)
    elif isinstance(error, ModelDown):
        waited = (now - batch.last.arrived_at).total_seconds()
        wait = min(max(waited / 2, SHORTEST_WAIT_SECS), LONGEST_WAIT_SECS)
        pacing.put_off(chat, batch, after(now, wait))
        if sender_id not in chat.outage_told:
            tell(services, chat, services.text("model_down"), topic_id)
            chat.outage_told.append(sender_id)
        if waited > OUTAGE_PATIENCE_SECS:
            chat.settle(batch.ids)
            chat.outage_told.remove(sender_id)
    elif isinstance(error, CapReached):
        chat.settle(batch.ids)
        today = chat.window(f"cap {sender_id}", now, next_midnight(now))
        if not today.warned:
            today.warned = True
            tell(services, chat, services.text("cap_reached"), topic_id)
    else:
        apologise(services, chat, batch)


@asynccontextmanager
async def _typing(services: Services, chat: Chat, batch: Batch) -> AsyncIterator[None]:
    """Not for an optional turn, which may end in silence, nor again and again in an outage."""
    stop = asyncio.Event()

    async def show() -> None:
        while batch.addressed and not batch.last.not_before:
            with suppress(TelegramError):
                await services.telegram().typing(chat.telegram_id, batch.last.topic_id)
            if await wait_for(stop, TYPING_SECS):
                return

    showing = asyncio.create_task(show())
    try:
        yield
    finally:
        stop.set()
        await showing
