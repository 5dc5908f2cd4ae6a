"""The words of a message, whichever of its members carries them."""

from typing import NamedTuple

from thinkmate_core.bot import wire
from thinkmate_core.bot.rich import box
from thinkmate_core.domain.messages.quoting import quoted
from thinkmate_core.domain.text.markdown import MOST_ENTITIES

LONGEST_TEXT = 4096
# Telegram's 32,768, and room for the bullets and bars that stand for its layout.
LONGEST_RICH_TEXT = 40_000


class Words(NamedTuple):
    plain: str
    marked: str
    """With its quotations marked."""
    urls: list[str]
    mentions: frozenset[str]
    is_rich: bool = False

    def limit(self, most_chars: int) -> int:
        """What admits any plain message admits any rich one. A lower setting holds for both."""
        roomy = self.is_rich and most_chars >= LONGEST_TEXT
        return max(most_chars, LONGEST_RICH_TEXT) if roomy else most_chars

    def with_links(self, limit: int) -> str:
        """With the addresses behind its links, as far as they do not take it past the limit."""
        pieces, room = [self.marked], limit - len(self.plain)
        for url in dict.fromkeys(self.urls):
            if len(link := f" [link, not opened: {url}]") <= room:
                pieces.append(link)
                room -= len(link)
        return "".join(pieces)


def words_of(message: wire.Message) -> Words:
    text = message.text or message.caption
    if not text and (page := message.page):
        return Words(page.text, page.text, page.urls, frozenset(page.mentions), is_rich=True)
    if not text and message.checklist:
        return list_of(message.checklist)
    urls = [span.url for span in message.spans if span.url]
    return Words(text, _marked(text, message.spans), urls, _mentions(text, message.spans))


def list_of(checklist: wire.Checklist) -> Words:
    lines = [f"{box(ticked=task.is_done)} {task.text}" for task in checklist.tasks]
    text = "\n".join([checklist.title, *lines])
    pieces = [(checklist.title, checklist.title_entities)]
    pieces += [(task.text, task.text_entities) for task in checklist.tasks]
    urls = [span.url for _, spans in pieces for span in spans if span.url]
    return Words(text, text, urls, frozenset().union(*(_mentions(*piece) for piece in pieces)))


def _marked(text: str, spans: list[wire.Span]) -> str:
    units, pieces, done = _units(text), [], 0
    quotations = [span for span in spans if span.type in ("blockquote", "expandable_blockquote")]
    for span in sorted(quotations[:MOST_ENTITIES], key=lambda span: span.offset):
        start, end = max(done, 2 * span.offset), min(len(units), 2 * (span.offset + span.length))
        if start < end:
            pieces += [_text(units[done:start]), quoted(_text(units[start:end]))]
            done = end
    return "".join([*pieces, _text(units[done:])])


def _mentions(text: str, spans: list[wire.Span]) -> frozenset[str]:
    units, found = _units(text), set()
    for span in spans:
        if span.type == "mention":
            name = units[2 * span.offset : 2 * (span.offset + min(span.length, 64))]
            found.add(_text(name).removeprefix("@").lower())
        elif span.user:
            found.add(str(span.user.id))
    return frozenset(found)


def _units(text: str) -> bytes:
    """A span's offsets count these."""
    return text.encode("utf-16-le")


def _text(units: bytes) -> str:
    return units.decode("utf-16-le", "ignore")
