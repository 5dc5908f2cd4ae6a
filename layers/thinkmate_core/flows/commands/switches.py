"""/memory, /share, /checkins and /reactions."""

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.profile import Profile, Switch
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.wake import wake_for_reply
from thinkmate_core.store import chats


async def flip(switch: Switch, call: Call) -> Answer:
    held = await call.profile()

    def set_it(profile: Profile) -> None:
        if call.switch is not None and profile.is_newest(switch, call.command.stamp):
            setattr(profile, switch, call.switch)

    await held.change(set_it)
    state = call.text(f"{call.command.name}_{'on' if getattr(held.value, switch) else 'off'}")
    return Answer(state if call.switch is not None else f"{state}\n{call.text('switch_usage')}")


async def share(call: Call) -> Answer:
    answer = await flip("share_enabled", call)

    def redraft(chat: Chat) -> None:
        if any(entry.owed and entry.sender_id == call.user_id for entry in chat.messages):
            chat.void_drafts()

    if call.switch is False:  # A reply on its way to them may have drawn on private memory.
        for chat_id in await chats.groups_with(call.services.db, call.user_id):
            group = await chats.load(call.services.store, chat_id)
            await group.change(redraft)
            await wake_for_reply(call.services, group.value)
    return answer
