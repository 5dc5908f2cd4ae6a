"""Writing first: the scan that finds who is due, and the job that writes to one of them."""

from functools import partial

from thinkmate_core.domain import checkins
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.memory.items import Event
from thinkmate_core.domain.memory.outline import compile_memory, describe
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.domain.values import after
from thinkmate_core.errors import BadAnswer, CapReached, ModelDown
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.chat.admission import is_allowed
from thinkmate_core.flows.chat.lease import Holder, leased
from thinkmate_core.flows.replying.serve import serve
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake
from thinkmate_core.llm import reply_prompt
from thinkmate_core.llm.outputs import Spoken
from thinkmate_core.llm.prompting import instructions
from thinkmate_core.llm.request import Request
from thinkmate_core.store import chats, due, groups, profiles
from thinkmate_core.store.versioned import new_token

# Two at a time and twenty a minute, which leaves the reply queue's other workers free.
AT_ONCE, SPACING_SECS, RELEASED = 2, 6, 20
RELEASE_AGAIN_SECS, ASK_AGAIN_SECS = 300, 1800
SCAN_RESERVE_SECS = 10


async def scan(services: Services) -> int:
    """Mark who is due and release the first few. Returns how many were marked."""
    settings, now = services.settings, services.clock.now()
    marked: list[int] = []

    def mark(profile: Profile) -> bool:
        if profile.checkin_ready_at or not checkins.review(profile, settings, now):
            return False
        profile.checkin_ready_at = after(now, RELEASE_AGAIN_SECS if len(marked) < RELEASED else 0)
        return True

    for clock in (due.FOLLOW_UPS, due.CHECKINS):
        for document in await due.documents(
            services.db, clock, now, settings.proactive_max_per_scan
        ):
            if services.deadline.left() < SCAN_RESERVE_SECS:
                break
            with services.tally.apart("a check-in scan"):
                held = profiles.hold(services.store, document["_id"], document)
                if await held.change(mark, force=True):
                    marked.append(document["_id"])
    services.tally.counts["proactive.runs"] += 1
    await _queue(services, marked[:RELEASED])
    return len(marked)


async def release(services: Services) -> None:
    now = services.clock.now()

    def take(profile: Profile) -> bool:
        if ready := bool(profile.checkin_ready_at and profile.checkin_ready_at <= now):
            profile.checkin_ready_at = after(now, RELEASE_AGAIN_SECS)
        return ready

    taken = []
    for document in await due.documents(services.db, due.READY_CHECKINS, now, RELEASED):
        if await profiles.hold(services.store, document["_id"], document).change(take):
            taken.append(document["_id"])
    await _queue(services, taken)


async def _queue(services: Services, user_ids: list[int]) -> None:
    jobs = [Job(kind="checkin", id=user_id) for user_id in user_ids]
    await wake(services, {job: n // AT_ONCE * SPACING_SECS for n, job in enumerate(jobs)})


async def check_in(services: Services, job: Job) -> None:
    services.telegram(), services.model()  # Slow imports come before the lease starts to run.
    chat = await chats.load(services.store, job.id)
    await chat.change(lambda _: None, force=not chat.exists)
    async with leased(services, job.id, "reply_lease", only_if_due=False) as holder:
        if holder is None:
            return
        owed = any(entry.owed for entry in holder.chat.messages)
        if not (owed or holder.chat.outbox or holder.chat.commands):  # Else it is released again.
            await _write_first(services, holder)
        await serve(services, holder, job)


async def _write_first(services: Services, holder: Holder) -> None:
    user_id, seen = holder.chat.id, holder.chat.seen
    held = await profiles.load(services.store, user_id)
    welcome = is_allowed(services, user_id) and not await groups.is_banned(services.db, user_id)
    events = await held.change(partial(_claim, services))
    if events is None or not welcome:
        return
    try:
        text = await _draft(services, holder.chat, held.value, events)
    except BadAnswer:
        return  # Nobody is waiting for it.
    except (ModelDown, CapReached):
        await held.change(partial(_ask_later, services, {event.id for event in events}))
        return
    if text and (await held.reload()).proactive_enabled:
        await holder.change(partial(_save, services, held.value, text, seen))


def _claim(services: Services, profile: Profile) -> list[Event] | None:
    """Use up the attempt before making it: that is what makes it at most once."""
    now, ready = services.clock.now(), profile.checkin_ready_at
    profile.checkin_ready_at = None
    if not ready or not checkins.review(profile, services.settings, now):
        return None
    events = checkins.events_to_ask_about(profile, now)
    for event in events:
        event.followed_up = True
    profile.last_proactive_at = now
    return events


async def _draft(services: Services, chat: Chat, person: Profile, events: list[Event]) -> str:
    settings, now = services.settings, services.clock.now()
    context = reply_prompt.time_context(now, person.timezone, person.last_interaction_at) | {
        "task": instructions("checkin"),
        "ask_about": [describe(event) for event in events],
    }
    messages = reply_prompt.build(
        settings,
        chat,
        name=person.display_name,
        memory=compile_memory(person, settings.user_memory_budget_chars),
        history=reply_prompt.history_for(chat, None),
        context=context,
        newest=[],
    )
    said = await ask.complete(services, Request("checkin", Spoken, messages), payers=[chat.id])
    return said.reply


def _ask_later(services: Services, event_ids: set[str], profile: Profile) -> None:
    """Another check-in will come, but an event has only this one."""
    for event in profile.events:
        if event.id in event_ids:
            event.followed_up = False
            profile.checkin_not_before = after(services.clock.now(), ASK_AGAIN_SECS)


def _save(services: Services, person: Profile, text: str, seen: list[int], chat: Chat) -> None:
    if chat.seen != seen:  # They wrote, or gave a command, while the model was thinking.
        return
    message = Outgoing(id=new_token(), kind="checkin", text=text, created_at=services.clock.now())
    message.to_user_id, message.off_record = chat.id, not person.memory_enabled
    chat.outbox.append(message)
