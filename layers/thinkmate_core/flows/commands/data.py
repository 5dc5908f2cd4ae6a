"""/export and /reset."""

from thinkmate_core.domain.chat.chat import Question
from thinkmate_core.domain.privacy.backup import Backup
from thinkmate_core.errors import TelegramError, TryLater
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.privacy.export import gather
from thinkmate_core.flows.privacy.reset import reset

UPLOAD_TRIES, LONGEST_WAIT_SECS = 3, 3


async def send_export(call: Call) -> Answer:
    backup = (await gather(call.services, call.user_id)).backup
    return call.say("export_sent" if await _upload(call, call.user_id, backup) else "export_failed")


async def reset_typed(call: Call) -> Answer:
    if call.word != "confirm":
        return await call.ask(call.text("reset_confirm"), call.text("reset_button"), "reset")
    return (
        call.say("reset_done") if await resume(call.services, call.work_id) else await _reset(call)
    )


async def reset_pressed(call: Call) -> Answer:
    if await resume(call.services, call.work_id):
        return call.say("reset_done")
    question = await call.confirmed()
    return await _reset(call) if isinstance(question, Question) else question


async def _reset(call: Call) -> Answer:
    """It completes whether or not the backup could be sent."""
    settings = call.services.settings
    holdings = await gather(call.services, call.user_id)
    sent = await _upload(call, call.user_id, holdings.backup)
    if settings.reset_backup_to_logs_channel and settings.logs_channel_id:
        await _upload(call, settings.logs_channel_id, holdings.backup)
    await reset(call.services, holdings, call.work_id)
    return Answer(
        f"{call.text('reset_done')} {call.text('reset_backup' if sent else 'reset_no_backup')}"
    )


async def _upload(call: Call, chat_id: int, backup: Backup) -> bool:
    name, data = f"backup_{backup.user_id}.json", backup.to_bytes()
    for _ in range(UPLOAD_TRIES):
        try:
            await call.services.telegram().send_file(chat_id, name, data)
        except TryLater as error:
            if (wait := error.retry_after or 1) > LONGEST_WAIT_SECS:
                break
            await call.services.clock.sleep(wait)
        except TelegramError:
            break
        else:
            return True
    return False
