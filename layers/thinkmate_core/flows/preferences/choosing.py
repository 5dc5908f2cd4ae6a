"""A preference that is asked for in plain words."""

from thinkmate_core.domain.changes.kinds import PreferenceChange
from thinkmate_core.domain.changes.preferences import FIELDS, Name, checked_value
from thinkmate_core.domain.text.zone_guess import checked_zone
from thinkmate_core.domain.text.zones import parse_zone
from thinkmate_core.domain.values import normalised
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


async def choose(services: Services, asker: Asker, name: Name, typed: str) -> PreferenceChange:
    asker.must_be_in_private()
    person, field = await asker.sees_profile(services, asker.user_id), FIELDS[name]
    said = "\n".join(entry.content for entry in asker.said)
    if name == "timezone" and normalised(typed) not in normalised(said):  # The model's own guess.
        checked = checked_zone(typed, said)
        if checked is None and parse_zone(typed):
            raise Denied("zone_doubtful")
        typed = checked or typed
    return PreferenceChange(
        owner_id=person.id,
        generation=person.memory_generation,
        field=field,
        before=getattr(person, field),
        after=checked_value(name, typed),
    )
