"""The reply step: under the chat's lease, do all that is owed to it, oldest first."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.replying import pacing
from thinkmate_core.domain.schedule import reply_due
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.chat.lease import Holder, leased
from thinkmate_core.flows.commands.running import resume_commands
from thinkmate_core.flows.notices import apologise
from thinkmate_core.flows.reminders import manage as reminders
from thinkmate_core.flows.replying.deliver import deliver, is_idle
from thinkmate_core.flows.replying.reply import answer
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_memory, wake_for_reply

# Workers that died in a row before what they were doing is given up.
MOST_ATTEMPTS = 5
SECS_FOR_A_SEND = 12


async def reply(services: Services, job: Job) -> None:
    services.telegram(), services.model()  # Slow imports come before the lease starts to run.
    async with leased(services, job.id, "reply_lease") as holder:
        if holder:
            await serve(services, holder, job)


async def serve(services: Services, holder: Holder, job: Job) -> None:
    if holder.chat.reply_attempts > MOST_ATTEMPTS:
        await holder.change(lambda chat: _give_up(services, chat))
    answered = False
    while holder.holding:
        chat, now = holder.chat, services.clock.now()
        due = reply_due(chat)
        batch = None if chat.outbox else pacing.next_batch(chat, now)
        if due is None or is_idle(services, chat):
            await holder.change(_note_progress, release_if=lambda chat: is_idle(services, chat))
        elif services.deadline.left() < SECS_FOR_A_SEND or (
            batch and answered and not ask.has_time_for_a_call(services)
        ):
            await holder.change(_note_progress, release_if=lambda _: True)
        elif any(command.running_until <= now for command in chat.commands):
            await resume_commands(services, chat.id)
            await holder.refresh()
        elif reminders.any_due(chat, now):
            await holder.change(lambda chat: reminders.fire(services, chat))
        elif batch:
            await answer(services, holder, batch)
            answered = True
        elif chat.outbox and chat.outbox[0].is_due(now):
            await deliver(services, holder)
        else:
            await services.clock.sleep(services.clock.until(due))
            await holder.refresh()
    await wake_for_reply(services, holder.chat, job.hops + 1)
    await wake_for_memory(services, holder.chat, job.hops + 1)


def _note_progress(chat: Chat) -> None:
    chat.reply_attempts = 0


def _give_up(services: Services, chat: Chat) -> None:
    """One poisonous message must not silence a chat for good. It stays in the buffer."""
    _note_progress(chat)
    if chat.outbox:
        chat.settle(chat.outbox.pop(0).answers)
    elif batch := pacing.next_batch(chat, services.clock.now()):
        if batch.addressed:
            apologise(services, chat, batch)
        else:
            chat.settle(batch.ids)
