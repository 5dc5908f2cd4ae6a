"""Having the bot ignore a person or a group."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats, groups


async def set_ban(services: Services, asker: Asker, target_id: int, *, banned: bool) -> None:
    asker.must_be_an_operator(services)
    if banned and target_id in services.settings.admin_user_ids:
        raise Denied("ban_operator")
    await groups.set_ban(services.store, target_id, banned=banned)
    if banned and (chat := await chats.load(services.store, target_id)).exists:
        await chat.change(Chat.fall_silent)
