"""/forget, by number, by button and by words."""

from thinkmate_core.domain.chat.dialog import Confirmation, numbered
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.values import clip, one_line
from thinkmate_core.flows.commands.call import Call, Response
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.privacy.forgetting import forget, forgettable
from thinkmate_core.flows.recall.mentions import Matches

MATCHES_SHOWN, MATCH_CHARS = 15, 120


async def typed(call: Call) -> Response:
    if not call.word:
        return call.say("forget_usage")
    if await resume(call.services, call.command.work_id):
        return call.say("forgotten")
    if item_id := numbered(call.chat.value.dialog.listed_items, call.number):
        return await _forget_item(call, item_id) or call.say("unknown_item")
    words = one_line(call.command.argument)  # Also a number that is in no list, such as a PIN.
    matches = await forgettable(call.services, call.asker, words)
    if not any(matches):
        return call.say("forget_nothing" if call.number is None else "unknown_item")
    return await _offer(call, "forget_confirm", words, matches)


async def pressed(call: Call) -> Response:
    if await resume(call.services, call.command.work_id):
        return call.say("forgotten")
    if call.word.startswith("item "):
        return await _forget_item(call, await call.pressed_item_id()) or call.say("stale")
    asked = await call.confirmed()
    if not isinstance(asked, Confirmation):
        return asked
    await forget(call.services, call.asker, asked.item_ids, asked.words, asked.asked_at)
    return Response(call.text("forgotten"), replaces=True)


async def _forget_item(call: Call, item_id: str | None) -> Response | None:
    gone = await forget(call.services, call.asker, [item_id] if item_id else [])
    if not gone:
        return None
    rest = await forgettable(call.services, call.asker, gone[0].text)
    if rest.turns:
        return await _offer(call, "forget_rest", gone[0].text, rest)
    return call.say("forgotten")


async def _offer(call: Call, key: str, words: str, matches: Matches) -> Response:
    lines = list(dict.fromkeys(describe(item) for item in matches.items))
    lines += [call.text(f"profile_{name}", value=value) for name, value in matches.traits]
    lines += [call.text("forget_reminder", what=reminder.text) for reminder in matches.reminders]
    zone = await call.zone()
    for turn in matches.turns:
        whose = "forget_message" if turn.role == "user" else "forget_answer"
        said = clip(one_line(turn.content), MATCH_CHARS)
        lines.append(call.text(whose, date=turn.created_at.astimezone(zone).date(), words=said))
    shown = [f"• {line}" for line in lines[:MATCHES_SHOWN]]
    if len(lines) > len(shown):
        shown.append(call.text("forget_more", count=len(lines) - len(shown)))
    return await call.confirm(
        call.text(key, lines="\n".join(shown)),
        call.text("forget_button"),
        "forget",
        words=words,
        item_ids=[item.id for item in matches.items],
    )
