"""Reading a link. Only a known address is opened, so a page cannot have memory sent to it."""

from typing import TYPE_CHECKING

from thinkmate_core.domain.lookups.addresses import Address, address_of, as_written, written_in
from thinkmate_core.errors import Denied, Unreadable
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.lookups.timing import secs_for_a_lookup
from thinkmate_core.flows.services import Services
from thinkmate_core.store.archives import transcripts

if TYPE_CHECKING:
    from thinkmate_core.outside.links.reading import Page


async def read_link(
    services: Services, asker: Asker, url: str, listed: list[str], most_chars: int
) -> "Page":
    """`listed` has the addresses in this turn's MCP results."""
    from thinkmate_core.outside.links.reading import read_page  # Storing a message needs no HTTP.

    wanted = address_of(url)
    if wanted is None:
        raise Denied("link_not_web")
    address = await _known(services, asker, wanted, listed)
    if address is None:
        raise Denied("link_not_written")
    allowed, secs = services.settings.link_allowed_networks, secs_for_a_lookup(services)
    try:
        return await read_page(address.to_try(), allowed, secs, most_chars, services.crowd.parsing)
    except Unreadable as error:
        raise Denied(f"link_{error.cause}") from None


async def _known(
    services: Services, asker: Asker, wanted: Address, listed: list[str]
) -> Address | None:
    chat = asker.chat.value
    written = [text for entry in reversed(chat.messages) for text in written_in(entry)]
    if address := as_written(wanted, [*written, *listed, *chat.ledger.listed_links]):
        return address
    async for turn in transcripts.containing(services.db, chat.id, wanted.hosts()):
        if address := as_written(wanted, written_in(turn)):
            return address
    return None
