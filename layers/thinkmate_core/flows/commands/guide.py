"""/start, /help, /onboard and /privacy."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.commands import Place, menu
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.messages.outgoing import Button
from thinkmate_core.flows.commands.call import Answer, Call

PAGES = ("memory", "privacy", "groups", "checkins", "commands")


async def start(call: Call) -> Answer:
    if call.chat.value.is_group:
        return call.say("intro")
    return Answer(call.text("start", name=call.command.sender_name), _pages(call))


async def show_guide(call: Call) -> Answer:
    return Answer(_page(call, call.word), _pages(call), replaces=bool(call.command.press_id))


async def privacy(call: Call) -> Answer:
    return Answer(_page(call, "privacy"))


async def onboard(call: Call) -> Answer:
    profile = await call.profile()
    await profile.change(lambda p: setattr(p, "onboarded", True))
    # As history, so that the model knows what "1." and "2." are answers to.
    questions = Entry(
        message_id=call.work_id,
        role="assistant",
        sender_id=0,
        sender_name=call.services.settings.bot_name,
        content=call.text("onboard"),
        created_at=call.services.clock.now(),
        topic_id=call.command.topic_id,
        to_user_id=call.user_id,
        off_record=not profile.value.memory_enabled,
    )

    def note(chat: Chat) -> None:
        chat.messages += [] if chat.find(questions.message_id) else [questions]

    await call.chat.change(note)
    return Answer(questions.content)


def _pages(call: Call) -> list[list[Button]]:
    buttons = call.buttons(*((call.text(f"guide_button_{page}"), "help", page) for page in PAGES))
    return [row for row in (buttons[:3], buttons[3:]) if row]


def _page(call: Call, page: str) -> str:
    settings = call.services.settings
    if page == "privacy":
        days = settings.conversation_retention_days
        copied = settings.reset_backup_to_logs_channel and settings.logs_channel_id
        return call.text(
            "privacy",
            archive=call.text("privacy_archive" if days else "privacy_no_archive", days=days),
            backup=call.text("privacy_backup") if copied else "",
        )
    if page == "checkins" and not settings.proactive_interval_secs:
        return call.text("guide_checkins_off")
    if page == "commands":
        place: Place = "group" if call.chat.value.is_group else "direct"
        return "\n".join(f"/{name}: {does}" for name, does in menu(settings, place, "anywhere"))
    if page in PAGES:
        return call.text(f"guide_{page}")
    features = {"speech": settings.llm_transcription_model, "photos": settings.llm_vision_model}
    extras = [call.text(f"help_{feature}") for feature, model in features.items() if model]
    return "\n".join([call.text("help"), *extras, "", _page(call, "commands")])
