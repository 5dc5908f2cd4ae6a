"""The commands of a group: a member's own mode, and what its admins control."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import Mode
from thinkmate_core.domain.memory.outline import compile_memory
from thinkmate_core.errors import Refused
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.privacy.reset import clear_group
from thinkmate_core.store import groups, profiles

MODES = {"quiet": "quiet", "chatty": "chatty", "normal": "auto", "auto": "auto"}


async def member_mode(mode: Mode, call: Call) -> Answer:
    store, chat_id = call.services.store, call.chat.value.id
    await groups.set_member_mode(store, chat_id, call.user_id, mode, call.command.stamp)
    stored = await groups.member_mode(call.services.db, chat_id, call.user_id)
    return call.say(f"member_{stored}")


async def power(call: Call) -> Answer:
    if call.switch is not None:
        if not await _is_admin(call):
            return call.say("admins_only")
        if await _set(call, "enabled", call.switch) and not call.switch:
            await call.chat.change(Chat.fall_silent, force=True)
    enabled = (await groups.settings_of(call.services.db, call.chat.value.id))["enabled"]
    state = call.text("groupbot_off" if enabled is False else "groupbot_on")
    return Answer(state if call.switch is not None else f"{state}\n{call.text('switch_usage')}")


async def mode(call: Call) -> Answer:
    if chosen := MODES.get(call.word):
        if not await _is_admin(call):
            return call.say("admins_only")
        await _set(call, "group_mode", chosen)
    stored = (await groups.settings_of(call.services.db, call.chat.value.id))["group_mode"]
    state = call.text("groupmode", mode=stored if stored in ("quiet", "chatty") else "normal")
    return Answer(state if chosen else f"{state}\n{call.text('groupmode_usage')}")


async def shared_memory(call: Call) -> Answer:
    services, chat_id = call.services, call.chat.value.id
    if call.word == "clear":
        if not await _is_admin(call):
            return call.say("admins_only")
        if not await resume(services, call.work_id):
            await clear_group(services, chat_id, call.work_id)
        return call.say("groupmemory_cleared")
    profile = (await profiles.load(services.store, chat_id)).value
    memory = compile_memory(profile, services.settings.user_memory_budget_chars)
    if not memory:
        return call.say("groupmemory_empty")
    return Answer(f"{call.text('groupmemory', memory=memory)}\n\n{call.text('groupmemory_usage')}")


async def _set(call: Call, field: str, value: object) -> bool:
    store, chat_id = call.services.store, call.chat.value.id
    return await groups.set_for_group(store, chat_id, field, value, call.command.stamp)


async def _is_admin(call: Call) -> bool:
    """Only an admin can write in the group's own name."""
    if call.user_id in (call.command.chat_id, *call.services.settings.admin_user_ids):
        return True
    try:
        return await call.services.telegram().is_admin(call.chat.value.telegram_id, call.user_id)
    except Refused:
        return False
