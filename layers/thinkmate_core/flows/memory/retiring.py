"""Finishing an item's move from a profile to the archive."""

from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.flows.services import Services
from thinkmate_core.store import erasures, retired
from thinkmate_core.store.versioned import Held


async def archive_retired(services: Services, held: Held[Profile]) -> None:
    """Until this has run the profile stays due, so a job that dies first loses nothing."""
    profile = held.value
    if not profile.retiring:
        return
    await retired.put(services.db, profile.id, profile.display_name, profile.retiring)
    await erasures.purge_again(services.db, profile.id)

    def let_go(latest: Profile) -> None:
        latest.retiring = [item for item in latest.retiring if item not in profile.retiring]

    await held.change(let_go)
