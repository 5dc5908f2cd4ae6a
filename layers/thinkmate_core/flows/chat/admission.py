"""Who may talk to the bot, and how much."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.replying import pacing
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.services import Services
from thinkmate_core.store.chats import Arrival
from thinkmate_core.telemetry import logger


def is_allowed(services: Services, *chat_ids: int) -> bool:
    """By any of a chat's ids: a group keeps its standing when it becomes a supergroup."""
    settings = services.settings
    allowed = settings.allowed_user_ids if chat_ids[0] > 0 else settings.allowed_chat_ids
    return allowed is None or not (allowed | settings.admin_user_ids).isdisjoint(chat_ids)


async def admit(
    services: Services, chat_id: int, sender_id: int, *, anyone: bool = False
) -> Arrival | None:
    """The chat, ready to be changed. None for a stranger, of whom nothing is stored."""
    arrival = Arrival(services.store, chat_id, sender_id)
    chat = await arrival.chat.reload()
    if not anyone and not is_allowed(services, chat_id, chat.id, chat.telegram_id):
        logger.info("Ignored a chat that is not allowed", chat_id=chat_id)
        return None
    if not arrival.chat.exists:
        await arrival.create()
    return arrival if anyone or not arrival.standing.banned else None


def within_flood_limit(
    services: Services, chat: Chat, sender_id: int, topic_id: int | None
) -> bool:
    """Counts one message. The first one past the limit earns its sender a notice."""
    window = pacing.flood_window(chat, sender_id, services.settings, services.clock.now())
    if window.count < pacing.flood_limit(services.settings):
        window.count += 1
        return True
    if not window.warned:
        window.warned = True
        tell(services, chat, services.text("flood"), topic_id)
    return False
