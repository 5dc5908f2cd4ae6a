"""A chat's memory job: archive what is ready, learn from it in order, then trim the buffer."""

from datetime import timedelta
from functools import partial

from thinkmate_core.domain.chat import buffer
from thinkmate_core.domain.chat.chat import Chat, Segment
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.values import Retry, back_off, next_midnight
from thinkmate_core.errors import BadAnswer, CapReached, ModelError
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.chat.lease import Holder, leased
from thinkmate_core.flows.memory.embedding import embed_archive
from thinkmate_core.flows.memory.segment import learn_segment
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_memory
from thinkmate_core.store import archive, erasures, profiles
from thinkmate_core.store.versioned import new_token
from thinkmate_core.telemetry import logger

SEGMENT_TURNS, SEGMENT_CHARS = 60, 8000
FAILURES_BEFORE_HALVING = 3
PARKED_FOR = timedelta(days=1)


async def extract(services: Services, job: Job) -> None:
    async with leased(services, job.id, "memory_lease") as holder:
        if holder is None:
            return
        services.tally.counts["extraction.runs"] += 1
        await _archive(services, holder)
        retry = holder.chat.memory_retry
        if retry is None or retry.at <= services.clock.now():
            try:
                await _catch_up(services, holder, job)
            except (ModelError, CapReached) as error:
                await holder.change(partial(_put_off, services, error))
        await holder.change(
            lambda chat: buffer.trim(chat, services.settings), release_if=lambda _: True
        )
        await wake_for_memory(services, holder.chat, job.hops + 1)


async def _archive(services: Services, holder: Holder) -> None:
    """It needs no model, so the buffer stays bounded through an outage."""
    settings, chat_id = services.settings, holder.chat.id
    profile = (await profiles.load(services.store, chat_id)).value

    def note_size(chat: Chat) -> None:
        chat.established = len(profile.items) >= settings.new_user_memory_threshold

    await holder.change(note_size)
    entries = buffer.to_archive(holder.chat, settings, services.clock.now())
    if not entries:
        return
    await archive.put(services.store, chat_id, entries, holder.chat.archived_count)
    await erasures.purge_again(services.db, chat_id)
    versions = {entry.message_id: entry.version for entry in entries}

    def mark(chat: Chat) -> None:
        for entry in chat.messages:
            entry.archived = entry.archived or versions.get(entry.message_id) == entry.version
        chat.archived_count += len(entries)
        chat.backlog = True

    await holder.change(mark)


async def _catch_up(services: Services, holder: Holder, job: Job) -> None:
    while holder.chat.segment or await _start_segment(services, holder):
        try:
            await learn_segment(services, holder, job)
        except BadAnswer:
            if not await _narrow(services, holder):
                raise
        if not ask.has_time_for_a_call(services):
            return
    if holder.chat.unembedded and await embed_archive(services, holder.chat.id):
        await holder.change(_embedded)


async def _start_segment(services: Services, holder: Holder) -> bool:
    """Store the next segment: the oldest waiting turns, or else a parked one whose day has come."""
    db, chat_id = services.db, holder.chat.id
    ids: list[str] = []
    room = SEGMENT_CHARS
    for turn in await archive.pending(db, chat_id, holder.chat.segment_limit or SEGMENT_TURNS):
        if (room := room - len(turn.content)) < 0 and ids:
            break
        ids.append(turn.message_id)
    segment = Segment(id=new_token()[:12], message_ids=ids)
    parked = None if ids else await archive.first_parked(db, chat_id)
    if parked and parked[1] <= services.clock.now():
        segment.message_ids, segment.failures = [parked[0]], FAILURES_BEFORE_HALVING - 1

    def store(chat: Chat) -> None:
        if segment.message_ids:
            chat.segment, chat.backlog = segment, True
            return
        chat.backlog, chat.segment_limit = False, None
        chat.parked_until = parked[1] if parked else None
        if not chat.unembedded:
            chat.memory_retry = None

    await holder.change(store)
    return bool(segment.message_ids)


async def _narrow(services: Services, holder: Holder) -> bool:
    """Count a failure on content. True when the segment was halved or parked, and work goes on."""
    segment = holder.chat.segment
    assert segment is not None
    ids, failures = segment.message_ids, segment.failures + 1
    narrows = failures >= FAILURES_BEFORE_HALVING
    if narrows and len(ids) == 1:
        await archive.park(services.db, holder.chat.id, ids[0], services.clock.now() + PARKED_FOR)
        logger.warning("Parked a turn that the model cannot learn from", chat_id=holder.chat.id)

    def count(chat: Chat) -> None:
        chat.segment = None if narrows else segment.model_copy(update={"failures": failures})
        if narrows:
            chat.segment_limit, chat.memory_retry = len(ids) // 2 or None, None

    await holder.change(count)
    return narrows


def _put_off(services: Services, error: Exception, chat: Chat) -> None:
    now = services.clock.now()
    if isinstance(error, CapReached):
        chat.memory_retry = Retry(failures=buffer.FAILURES_BEFORE_TRIM, at=next_midnight(now))
    else:
        chat.memory_retry = back_off(chat.memory_retry, now, services.settings.memory_retry_secs)


def _embedded(chat: Chat) -> None:
    chat.unembedded, chat.memory_retry = False, None
