"""A person's time zone."""

from typing import NamedTuple

from thinkmate_core.domain.reminders.agenda import Scheduled
from thinkmate_core.domain.text.zones import parse_zone
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


class Zoned(NamedTuple):
    zone: str
    scheduled: Scheduled
    """The reminders that moved with them, or that had waited for a zone."""


async def set_zone(services: Services, asker: Asker, typed: str) -> Zoned | None:
    """With nothing typed it stays as it is. None if they have none."""
    stored = await asker.private_profile(services)
    if typed:
        chosen = parse_zone(typed)
        if chosen is None:
            raise Denied("zone_unknown")
        await stored.change(lambda profile: profile.set_zone(chosen, asker.stamp))
    zone, now = stored.value.timezone, services.clock.now()
    if zone is None:
        return None
    return Zoned(
        zone, await asker.chat.change(lambda c: c.agenda.move_to(zone, asker.work_id, now))
    )
