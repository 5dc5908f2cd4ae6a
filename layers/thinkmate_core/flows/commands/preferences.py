"""/memory, /share, /checkins, /reactions and /timezone."""

from thinkmate_core.domain.memory.profile import Switch
from thinkmate_core.domain.reminders import wording
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.flows.commands.call import Call, Response
from thinkmate_core.flows.preferences.switches import set_switch
from thinkmate_core.flows.preferences.zone import Ambiguous, set_zone


async def flip(switch: Switch, call: Call) -> Response:
    on = await set_switch(call.services, call.asker, switch, call.switch)
    state = call.text(f"{call.command.name}_{'on' if on else 'off'}")
    return Response(state if call.switch is not None else f"{state}\n{call.text('switch_usage')}")


async def timezone(call: Call) -> Response:
    zoned = await set_zone(call.services, call.asker, call.command.argument)
    if zoned is None:
        return call.say("zone_unset")
    if isinstance(zoned, Ambiguous):
        rows = [
            call.buttons((call.text("zone_choice", zone=zone, place=place), "timezone", zone))
            for zone, place in zoned.candidates
        ]
        return Response(call.text("zone_ambiguous"), rows)
    texts = call.services.texts
    now = texts.moment(call.services.clock.now(), zone_of(zoned.zone))
    lines = [
        texts("zone_set", zone=zoned.zone, now=now),
        *wording.confirmations(zoned.scheduled, texts),
        *wording.refusals(zoned.scheduled, texts),
    ]
    return Response("\n".join(lines))
