"""Fixed messages that the bot owes a chat."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.domain.replying.pacing import Batch
from thinkmate_core.flows.services import Services
from thinkmate_core.store.versioned import new_token


def tell(services: Services, chat: Chat, text: str, topic_id: int | None = None) -> Outgoing:
    """Add a notice to the outbox. Notices are sent like replies, but never become history."""
    notice = Outgoing(
        id=new_token(), kind="notice", text=text, created_at=services.clock.now(), topic_id=topic_id
    )
    chat.outbox.append(notice)
    return notice


def apologise(services: Services, chat: Chat, batch: Batch) -> None:
    """The batch stays owed until this has gone, since an erasure may empty the outbox."""
    tell(services, chat, services.text("no_answer"), batch.last.topic_id).answers = batch.ids
