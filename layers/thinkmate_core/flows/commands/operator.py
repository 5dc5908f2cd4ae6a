"""/health, /metrics, /ban and /unban, for ADMIN_USER_IDS."""

import re

from thinkmate_core.flows.commands.call import Call, Response
from thinkmate_core.flows.operating import bans, storage
from thinkmate_core.flows.operating.health import health, metrics


async def show_health(call: Call) -> Response:
    call.asker.must_be_an_operator(call.services)
    work, space = await health(call.services), await storage.measure(call.services)
    lines = [call.text("health", **work._asdict()), call.text("health_storage", used=space.used_mb)]
    return Response("\n".join([*lines, space.warning] if space.warning else lines))


async def show_metrics(call: Call) -> Response:
    figures = await metrics(call.services, call.asker)
    lines = [call.text("metrics_tokens", tokens=figures.tokens_today)]
    lines += [f"{name}: {count}" for name, count in sorted(figures.counters.items())]
    lines += [
        call.text("metrics_timer", name=name, **timer)
        for name, timer in sorted(figures.timers.items())
    ]
    return Response("\n".join(lines))


async def ban(banned: bool, call: Call) -> Response:
    typed = re.fullmatch(r"-?\d{1,18}", call.word)
    target = int(typed[0]) if typed else None if call.word else call.command.replied_to_id
    if not target:
        return call.say("ban_usage")
    outcome = await bans.set_ban(call.services, call.asker, target, banned=banned)
    if banned:
        return call.say("banned" if outcome.changed else "banned_already", id=target)
    lines = [call.text("unbanned" if outcome.changed else "not_banned", id=target)]
    if not outcome.allowed:
        setting = "ALLOWED_USER_IDS" if target > 0 else "ALLOWED_CHAT_IDS"
        lines.append(call.text("not_on_the_list", setting=setting))
    return Response("\n".join(lines))
