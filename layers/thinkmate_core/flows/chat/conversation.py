"""Beginning a conversation, and beginning it afresh."""

from thinkmate_core.domain.chat import buffer
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


async def onboard(services: Services, asker: Asker) -> str:
    """Returns the questions. They become history, so that the model knows what "1." answers."""
    profile = await asker.private_profile(services)
    await profile.change(lambda person: setattr(person, "onboarded", True))
    now = services.clock.now()
    questions = Outgoing(
        id=asker.work_id,
        kind="reply",
        text=services.texts("onboard"),
        created_at=now,
        topic_id=asker.topic_id,
        to_user_id=asker.user_id,
        off_record=not profile.value.memory_enabled,
    )

    def note(chat: Chat) -> None:
        if not chat.find(questions.id):
            chat.messages.append(questions.as_entry(services.settings.bot_name, now))

    await asker.chat.change(note)
    return questions.text


async def start_afresh(asker: Asker) -> None:
    asker.must_be_in_private()
    await asker.chat.change(lambda chat: buffer.close_topic(chat, asker.topic_id))
