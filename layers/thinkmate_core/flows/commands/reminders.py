"""/reminders, and its Cancel buttons."""

import re

from thinkmate_core.domain.chat.dialog import numbered
from thinkmate_core.domain.reminders import wording
from thinkmate_core.domain.values import digest
from thinkmate_core.flows.commands.call import Call, Response
from thinkmate_core.flows.reminders.cancelling import cancel_reminder
from thinkmate_core.flows.reminders.listing import list_reminders

BUTTONS_A_ROW = 4


async def typed(call: Call) -> Response:
    if wanted := re.fullmatch(r"(?:cancel|delete) #?(\d{1,6})", call.word):
        reminder_id = numbered(call.chat.value.dialog.listed_reminders, int(wanted[1]))
        return await _cancel(call, reminder_id) or call.say("reminder_unknown")
    listed = dict(enumerate(list_reminders(call.asker), 1))
    ids = [reminder.id for reminder in listed.values()]
    await call.chat.change(lambda chat: chat.dialog.list_reminders(ids))
    if not listed:
        return call.say("reminders_none")
    lines = [f"{n}. {r.text}: {wording.when(r, call.services.texts)}" for n, r in listed.items()]
    buttons = call.buttons(
        *(
            (call.text("reminder_cancel", number=n), "reminders", digest(r.id))
            for n, r in listed.items()
        )
    )
    rows = [buttons[n : n + BUTTONS_A_ROW] for n in range(0, len(buttons), BUTTONS_A_ROW)]
    return Response(call.text("reminders", lines="\n".join(lines)), rows)


async def pressed(call: Call) -> Response:
    reminder_id = call.pressed_among(reminder.id for reminder in list_reminders(call.asker))
    return await _cancel(call, reminder_id) or call.say("stale")


async def _cancel(call: Call, reminder_id: str | None) -> Response | None:
    cancelled = await cancel_reminder(call.asker, reminder_id)
    return call.say("reminder_cancelled", what=cancelled.text) if cancelled else None
