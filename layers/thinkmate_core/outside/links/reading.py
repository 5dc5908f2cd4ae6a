"""Reads the page, PDF or other document that is behind a link."""

import asyncio
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

from thinkmate_core.domain.values import clip, one_line
from thinkmate_core.errors import Unreadable
from thinkmate_core.outside.documents.parsing import HTML
from thinkmate_core.outside.documents.reading import pages_of
from thinkmate_core.outside.isolation import isolated
from thinkmate_core.outside.links.fetching import PAGE_TYPES, Download, download

TITLE_CHARS = 200


class Page(NamedTuple):
    title: str
    text: str
    """Longer than was asked for, if there is more."""


async def read_page(
    urls: Sequence[str],
    allowed: Sequence[IPv4Network | IPv6Network],
    secs: float,
    most_chars: int,
    parsing: asyncio.Lock,
) -> Page:
    """From the first of `urls` that can be reached, within `secs` in all. Or `Unreadable`."""
    try:
        async with asyncio.timeout(secs):
            got = await _first_reached(urls, allowed)
            async with parsing:
                return await _text(got, secs, most_chars)
    except TimeoutError:
        raise Unreadable("too_slow") from None


async def _first_reached(
    urls: Sequence[str], allowed: Sequence[IPv4Network | IPv6Network]
) -> Download:
    for url in urls[:-1]:
        try:
            return await download(url, allowed)
        except Unreadable as error:
            if error.cause != "unreachable":
                raise
    return await download(urls[-1], allowed)


async def _text(got: Download, secs: float, most_chars: int) -> Page:
    # Servers label files carelessly, so the first bytes have the last word.
    has_tags = b"<" in got.data and not got.data.startswith((b"%PDF-", b"PK\x03"))
    is_page = got.content_type in PAGE_TYPES and has_tags
    if is_page or HTML.match(got.data):
        parser = "thinkmate_core.outside.links.article:parse"
        title, text = await isolated(parser, got.data, got.charset, str(most_chars), secs=secs)
        return Page(clip(one_line(title), TITLE_CHARS), text)
    pages = await pages_of(got.data, secs=secs, most_chars=most_chars)
    numbered = (f"[page {number}]\n{page}" for number, page in enumerate(pages, 1) if page)
    return Page("", "\n\n".join(numbered if len(pages) > 1 else pages))
