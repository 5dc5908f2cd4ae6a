"""/export and /reset."""

from thinkmate_core.domain.chat.dialog import Confirmation
from thinkmate_core.flows.commands.call import Call, Response
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.privacy.export import send_export
from thinkmate_core.flows.privacy.reset import reset


async def export(call: Call) -> Response:
    return call.say(
        "export_sent" if await send_export(call.services, call.asker) else "export_failed"
    )


async def reset_typed(call: Call) -> Response:
    if call.word != "confirm":
        return await call.confirm(call.text("reset_confirm"), call.text("reset_button"), "reset")
    if await resume(call.services, call.command.work_id):
        return call.say("reset_done")
    return await _reset(call)


async def reset_pressed(call: Call) -> Response:
    if await resume(call.services, call.command.work_id):
        return call.say("reset_done")
    confirmed = await call.confirmed()
    return await _reset(call) if isinstance(confirmed, Confirmation) else confirmed


async def _reset(call: Call) -> Response:
    backup = "reset_backup" if await reset(call.services, call.asker) else "reset_no_backup"
    return Response(f"{call.text('reset_done')} {call.text(backup)}")
