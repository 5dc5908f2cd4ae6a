"""How the bot behaves in a group. Each function returns how the setting stands afterwards."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import Mode
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services
from thinkmate_core.store import groups


async def set_member_mode(services: Services, asker: Asker, mode: Mode) -> str:
    asker.must_be_in_a_group()
    await groups.set_member_mode(services.store, asker.chat_id, asker.user_id, mode, asker.stamp)
    return await groups.member_mode(services.db, asker.chat_id, asker.user_id)


async def set_group_mode(services: Services, asker: Asker, mode: Mode | None) -> str:
    asker.must_be_in_a_group()
    if mode:
        await _set(services, asker, "group_mode", mode)
    stored = (await groups.settings_of(services.db, asker.chat_id))["group_mode"]
    return stored if stored in ("quiet", "chatty") else "auto"


async def set_group_enabled(services: Services, asker: Asker, on: bool | None) -> bool:
    asker.must_be_in_a_group()
    if on is not None and await _set(services, asker, "enabled", on) and not on:
        await asker.chat.change(Chat.fall_silent, force=True)
    return (await groups.settings_of(services.db, asker.chat_id))["enabled"] is not False


async def _set(services: Services, asker: Asker, field: str, value: object) -> bool:
    await asker.must_be_an_admin(services)
    return await groups.set_for_group(services.store, asker.chat_id, field, value, asker.stamp)
