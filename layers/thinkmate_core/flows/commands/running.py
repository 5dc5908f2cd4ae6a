"""A command's way from the update to its answer. It is stored first, so a crash only delays it."""

from contextlib import suppress
from functools import partial

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.commands import COMMANDS, DATA_RIGHTS, command_names, key_for
from thinkmate_core.domain.messages.outgoing import Button
from thinkmate_core.domain.messages.updates import Command
from thinkmate_core.domain.replying import pacing
from thinkmate_core.domain.text.markup import to_parts
from thinkmate_core.domain.values import Retry, after
from thinkmate_core.errors import (
    ChatMoved,
    Refused,
    TelegramError,
    TryLater,
    Unconfirmed,
    Unreachable,
)
from thinkmate_core.flows.chat.admission import admit, within_flood_limit
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.commands.table import PRESSED, TYPED
from thinkmate_core.flows.identity import identity
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.recall.mentions import chats_of
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_memory, wake_for_reply
from thinkmate_core.store import chats, profiles

MOST_ATTEMPTS = 4
PRESSES_KEPT = 32
UNKNOWN = ""


async def receive_command(services: Services, command: Command) -> None:
    key = await _key_of(services, command)
    if key is None:
        return
    arrival = await admit(services, command.chat_id, command.sender_id)
    if arrival is None and await _has_data_rights(services, command, key):
        arrival = await admit(services, command.chat_id, command.sender_id, anyone=True)
    if arrival is None:
        return
    command = command.model_copy(update={"name": key})
    _start(services, command)
    if await arrival.chat.change(partial(_accept, services, command)):
        with services.tally.apart("a command"):  # It is stored, and will be run again.
            await _run(Call(services, arrival.chat, command))
    await wake_for_reply(services, arrival.chat.value)
    await wake_for_memory(services, arrival.chat.value)


async def resume_commands(services: Services, chat_id: int) -> None:
    """Run the oldest command whose worker did not finish it."""

    def claim(chat: Chat) -> Command | None:
        now = services.clock.now()
        command = next((c for c in chat.commands if c.running_until <= now), None)
        if command:
            _start(services, command)
            chat.reply_attempts = 0  # A command counts its own.
        return command

    held = await chats.load(services.store, chat_id)
    if command := await held.change(claim):
        await _run(Call(services, held, command))


async def _key_of(services: Services, command: Command) -> str | None:
    """None for a command that gets no answer at all."""
    settings = services.settings
    if command.press_id:
        if command.shown_to not in (command.sender_id, None):
            with suppress(TelegramError):
                await services.telegram().acknowledge(command.press_id, services.text("not_yours"))
            return None
        works = command.shown_to and command.name in PRESSED.keys() & command_names(settings)
        return command.name if works else UNKNOWN
    if command.bot_username and command.bot_username != (await identity(services)).username.lower():
        return None
    key = key_for(command.name, settings)
    if key is None:  # In a group it may be another bot's.
        return UNKNOWN if command.chat_id > 0 else None
    if COMMANDS[key].place == "operator" and command.sender_id not in settings.admin_user_ids:
        return None
    anonymous = command.sender_id < 0
    return None if anonymous and not key.startswith(("group", "help", "start", "privacy")) else key


async def _has_data_rights(services: Services, command: Command, key: str) -> bool:
    """A banned person, or a group member who may not chat in private, still owns their data."""
    if command.chat_id < 0 or key not in DATA_RIGHTS:
        return False
    known = (await profiles.load(services.store, command.sender_id)).exists
    return known or len(await chats_of(services, command.sender_id)) > 1


def _start(services: Services, command: Command) -> None:
    command.running_until = after(services.clock.now(), services.deadline.left())
    command.attempts += 1


def _accept(services: Services, command: Command, chat: Chat) -> bool:
    if command.press_id:  # A press carries no date to make a stamp of.
        if command.press_id in chat.pressed:
            return False
        chat.pressed = [*chat.pressed, command.press_id][-PRESSES_KEPT:]
    elif not chat.first_sight(command.stamp):
        return False
    if not within_flood_limit(services, chat, command.sender_id, command.topic_id):
        return False
    chat.heard_from(command.stamp)
    chat.commands.append(command)
    return True


async def _run(call: Call) -> None:
    services, command = call.services, call.command
    if command.press_id:
        with suppress(TelegramError):
            await services.telegram().acknowledge(command.press_id, None)
    if command.chat_id > 0 and command.attempts == 1:
        now = services.clock.now()
        await profiles.touch(
            services.store, call.user_id, command.sender_name, command.username, now
        )
    answer = await _answer(call)
    parts_sent, wait = await _send(call, answer)

    def finish(chat: Chat) -> None:
        now = services.clock.now()
        chat.commands = [other for other in chat.commands if other.stamp != command.stamp]
        for _ in range(parts_sent):
            pacing.take_send_slot(chat, now)
        if wait is not None:
            rest = tell(services, chat, answer.text, command.topic_id)
            rest.buttons, rest.parts_sent = answer.buttons, parts_sent
            rest.retry = Retry(failures=1, at=after(now, wait))

    await call.chat.change(finish)
    services.tally.counts["commands"] += 1


async def _answer(call: Call) -> Answer:
    command, in_group = call.command, call.chat.value.is_group
    if command.attempts > MOST_ATTEMPTS:
        return call.say("command_failed")
    if command.name == UNKNOWN:
        return call.say("stale" if command.press_id else "unknown_command")
    place = COMMANDS[command.name].place
    if place == "direct" and in_group:
        link = f"https://t.me/{(await identity(call.services)).username}"
        return Answer(
            f"{call.text('direct_only')}\n{link}",
            [[Button(label=call.text("direct_link"), url=link)]],
        )
    if place == "group" and not in_group:
        return call.say("group_only")
    return await (PRESSED if command.press_id else TYPED)[command.name](call)


async def _send(call: Call, answer: Answer) -> tuple[int, float | None]:
    """How many parts went, and the wait before the outbox takes over if some did not."""
    telegram, chat, command = call.services.telegram(), call.chat.value, call.command
    if wait := pacing.seconds_to_send_slot(chat, call.services.clock.now()):
        return 0, wait
    parts = to_parts(answer.text, markdown=False)
    if answer.replaces and command.telegram_id and len(parts) == 1:
        with suppress(TelegramError):  # Then it goes as a new message.
            with suppress(Unconfirmed):
                await telegram.replace(
                    chat.telegram_id, command.telegram_id, answer.text, answer.buttons
                )
            return 1, None
    for sent, part in enumerate(parts):
        try:
            with suppress(Unconfirmed):
                await telegram.send(
                    chat.telegram_id,
                    part,
                    topic_id=command.topic_id,
                    quote_id=command.telegram_id if chat.is_group and not sent else None,
                    buttons=answer.buttons if sent + 1 == len(parts) else (),
                )
        except TryLater as error:
            return sent, error.retry_after or 1
        except (ChatMoved, Refused, Unreachable):  # Delivery knows what to do about these.
            return sent, 0
    return len(parts), None
