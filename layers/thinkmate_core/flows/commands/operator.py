"""/health, /metrics, /ban and /unban, for ADMIN_USER_IDS."""

import re

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.flows.commands.call import Answer, Call
from thinkmate_core.flows.operating.health import health
from thinkmate_core.store import chats, groups
from thinkmate_core.store import reports as records


async def show_health(call: Call) -> Answer:
    figures = (await health(call.services))._asdict()
    lines = [f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in figures.items()]
    return Answer("\n".join(lines))


async def show_metrics(call: Call) -> Answer:
    state = await records.metrics(call.services.db)
    lines = [f"tokens today: {(await health(call.services)).tokens_today}"]
    lines += [f"{name}: {count}" for name, count in sorted(state["counters"].items())]
    lines += [
        f"{name}: mean {timer['avg']:.2f} s, longest {timer['max']:.2f} s"
        for name, timer in sorted(state["timers"].items())
    ]
    return Answer("\n".join(lines))


async def ban(banned: bool, call: Call) -> Answer:
    typed = re.fullmatch(r"-?\d{1,18}", call.word)
    target = int(typed[0]) if typed else None if call.word else call.command.replied_to_id
    if not target:
        return call.say("ban_usage")
    if banned and target in call.services.settings.admin_user_ids:
        return call.say("ban_operator")
    await groups.set_ban(call.services.store, target, banned=banned)
    if banned and (chat := await chats.load(call.services.store, target)).exists:
        await chat.change(Chat.fall_silent)
    return call.say("banned" if banned else "unbanned", id=target)
