"""/timezone and /reminders."""

import re

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.domain.text.zones import parse_zone, spell, zone_of
from thinkmate_core.domain.values import digest
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.reminders import manage as reminders

BUTTONS_A_ROW = 4


async def timezone(call: Call) -> Answer:
    held, typed = await call.profile(), call.command.argument
    chosen = parse_zone(typed) if typed else None
    if typed and not chosen:
        return call.say("zone_unknown")

    def set_it(profile: Profile) -> None:
        if chosen and profile.is_newest("timezone", call.command.stamp):
            profile.timezone, profile.checkin_not_before = chosen, None

    await held.change(set_it)
    zone = held.value.timezone
    if zone is None:
        return call.say("zone_unset")

    def set_waiting(chat: Chat) -> list[str]:
        waiting, chat.awaiting_zone = chat.awaiting_zone, []
        moved = [r for r in chat.reminders if r.repeat and r.zone != zone]
        for reminder in moved:  # "Every day at 8" goes with the person. A single date does not.
            reminder.zone = zone
            reminder.due_at = reminder.next_after(call.services.clock.now()) or reminder.due_at
        confirmations, refusals = reminders.schedule(call.services, chat, waiting, zone)
        again = [call.text("reminder_set", when=r.when(), what=r.text) for r in moved]
        return [*again, *confirmations, *refusals]

    now = spell(call.services.clock.now(), zone_of(zone))
    lines = [call.text("zone_set", zone=zone, now=now), *await call.chat.change(set_waiting)]
    return Answer("\n".join(lines))


async def list_reminders(call: Call) -> Answer:
    if wanted := re.fullmatch(r"(?:cancel|delete) #?(\d{1,6})", call.word):
        # The numbers are those that the person last saw, whatever has gone since.
        number, shown = int(wanted[1]), call.chat.value.listed_reminders
        handle = digest(shown[number - 1]) if 1 <= number <= len(shown) else ""
        return await _cancel(call, handle) or call.say("reminder_unknown")
    listed = sorted(call.chat.value.reminders, key=lambda reminder: reminder.due_at)
    await call.chat.change(lambda chat: setattr(chat, "listed_reminders", [r.id for r in listed]))
    if not listed:
        return call.say("reminders_none")
    numbered = list(enumerate(listed, 1))
    lines = [f"{number}. {reminder.text}: {reminder.when()}" for number, reminder in numbered]
    buttons = call.buttons(
        *((call.text("reminder_cancel", number=n), "reminders", digest(r.id)) for n, r in numbered)
    )
    rows = [buttons[n : n + BUTTONS_A_ROW] for n in range(0, len(buttons), BUTTONS_A_ROW)]
    return Answer(call.text("reminders", lines="\n".join(lines)), rows)


async def cancel_pressed(call: Call) -> Answer:
    return await _cancel(call, call.command.argument) or call.say("stale")


async def _cancel(call: Call, handle: str) -> Answer | None:
    def cancel(chat: Chat) -> Reminder | None:
        reminder = next((r for r in chat.reminders if digest(r.id) == handle), None)
        if reminder:
            chat.reminders.remove(reminder)
        return reminder

    cancelled = await call.chat.change(cancel)
    return call.say("reminder_cancelled", what=cancelled.text) if cancelled else None
