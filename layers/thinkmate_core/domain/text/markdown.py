"""Markdown as a chat means it. The text is edited, never rendered, so what is in doubt stays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

import pyromark
import regex

# Telegram ignores a message's 101st entity, and refuses about 9,500 bytes of them.
MOST_ENTITIES, MOST_ADDRESS_BYTES = 100, 6000
# Lining tables up may add less than one message to a reply.
MOST_PADDING, WIDEST_TABLE = 2000, 100
_GLANCE = 80

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_STYLES = {"Emphasis": ("italic", 1), "Strong": ("bold", 2), "Strikethrough": ("strikethrough", 2)}

# Hidden from the parser, or they would pair up with marks that were meant.
_NEVER_MARKUP = regex.compile(
    r"""(?ax) < | (?<=\S)!(?=\[)
    | (?<=[\w)\]])\*(?=[a-zA-Z0-9(\[])                  # 2*3
    | (?<![^\s(])\*\.(?:\*(?!\*)|(?=\w))                # *.txt
    | (?<![^\s(])\*\*(?=/\*(?!\*))                      # **/*.js
    | (?<=[/\\=])(?:_+|\*(?!\*))                        # src/*, src/_old
    | (?<!\w)__[a-z0-9]\w{0,40}__                       # __init__
    | (?<!\w)_(?=[a-z0-9]{1,40}_[a-z0-9]\w{0,40}\b(?<!_))  # _private_name
    | (?<![*_])([-^*>.;=])_\1(?![*_])                   # ^_^
    """
)
_SPACED_LETTER = (
    r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}ー]]"
)
_GLUED_BEFORE = regex.compile(rf"(?V1)(?<={_SPACED_LETTER}|[\\)\]])")
_GLUED_AFTER = regex.compile(rf"(?V1)\.?{_SPACED_LETTER}")
_ENDING = regex.compile(r"(?<=\p{L}{2})\*\*\p{L}+\*\*")
_WORDY = regex.compile(r"[\p{L}\p{N}\p{So}]")
_FENCE = regex.compile(r"(`{3,}|~{3,}) *(?:([\w+#.-]{1,30})? *+\n)?")
_HEADING = regex.compile(r"(?:#{2,6} +|# +(?!\p{Ll}))(?=\S)")
_QUOTE = regex.compile(r"(?m)^( {0,3}>(?: |$)).*")
_SPOILER = regex.compile(r"(?<![\w|])\|\|(?=\S)[^|\n]+(?<=\S)\|\|(?![\w|])")
_ESCAPED = regex.compile(r"(?<!\S)(\\)(?:\*(?=\s)|([*_])\w[^\\\n]*(\\)\2(?![\w\\]|\.\w))")


@dataclass(frozen=True)
class Entity:
    """Telegram's MessageEntity. It counts UTF-16 units."""

    type: str
    offset: int
    length: int
    url: str | None = None
    language: str | None = None


class Part(NamedTuple):
    text: str
    entities: list[Entity]


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def from_markdown(markdown: str) -> Part:
    """Its entities are in the order of their offsets."""
    part = _Page(markdown.replace("\r\n", "\n")).formatted()
    return part if part.text else Part(markdown, [])


class _Span(NamedTuple):
    start: int
    end: int
    type: str
    url: str | None = None
    language: str | None = None


class _Page:
    """The source, and what is shown in place of each of its characters."""

    def __init__(self, source: str) -> None:
        self.source, self.shown = source, list(source)
        self.is_code = bytearray(len(source))
        self.spans: list[_Span] = []
        self.reach: dict[str, int] = {}
        self.padding = self.links = self.address_bytes = 0

    def formatted(self) -> Part:
        shadow = _shadow(self.source)
        lines: list[tuple[int, int]] = []
        links: list[tuple[int, int, str]] = []
        for name, detail, start, end in _nodes(shadow):
            if name in _STYLES:
                self._style(start, end, *_STYLES[name])
            elif name == "Code":
                self._code(start, end)
            elif name == "Text":
                lines.append((start, end))
            elif name == "CodeBlock":
                lines = []
            elif name == "/CodeBlock" and lines and lines[0][0] > start:  # Not an indented one.
                self._fenced(start, end, lines)
            elif name in ("Link", "Image") and shadow.endswith(f"]({detail['dest_url']})", 0, end):
                links.append((start, end, self.source[end - 1 - len(detail["dest_url"]) : end - 1]))
            elif name == "Heading" and (marks := _HEADING.match(self.source, start)):
                self._hide(*marks.span())
                self._mark(_Span(start, end - (self.source[end - 1] == "\n"), "bold"))
            elif name == "Item" and self.source.startswith("* ", start):
                self.shown[start] = "•"
            elif name == "/Table" and not (links and links[-1][0] >= start):
                self._table(start, end)  # Not one with links, which would be dead in it.
        for link in links:
            self._link(*link)
        self._quotes()
        self._spoilers_and_escapes()
        return self._part()

    def _hide(self, start: int, end: int) -> None:
        self.shown[start:end] = [""] * (end - start)

    def _mark(self, span: _Span, marks: int = 0) -> None:
        """`marks` characters go from each end."""
        self._hide(span.start, span.start + marks)
        self._hide(span.end - marks, span.end)
        if span.end > self.reach.get(span.type, 0):  # Bold within bold adds nothing.
            self.reach[span.type] = span.end
            self.spans.append(span)

    def _style(self, start: int, end: int, style: str, marks: int) -> None:
        source = self.source
        glued = _GLUED_BEFORE.match(source, start) or (
            style != "bold" and _GLUED_AFTER.match(source, end)
        )
        if (
            source.startswith(source[start] * marks, start)
            and _WORDY.search(source, start, min(end, start + _GLANCE))
            and (not glued or _ENDING.fullmatch(source, start, end))
        ):
            self._mark(_Span(start, end, style), marks)

    def _code(self, start: int, end: int) -> None:
        if not (_GLUED_BEFORE.match(self.source, start) and _GLUED_AFTER.match(self.source, end)):
            self.is_code[start:end] = b"\1" * (end - start)
            ticks = end - start - len(self.source[start:end].lstrip("`"))
            self._mark(_Span(start, end, "code"), ticks)

    def _fenced(self, start: int, end: int, lines: list[tuple[int, int]]) -> None:
        """One that is left open runs to the end, as it does while it is being written."""
        source, fence = self.source, _FENCE.match(self.source, start)
        if fence is None or not any(source[slice(*line)].strip() for line in lines):
            return
        last = lines[-1][1]
        if fence[1][0] == "~" and "~" not in source[last:end]:
            return
        self.is_code[start:end] = b"\1" * (end - start)
        margin = source.rfind("\n", 0, start) + 1
        self._hide(start if source[margin:start].strip() else margin, fence.end())
        ends = [source.find("\n", start) + 1, *(line_end for _, line_end in lines)]
        for previous_end, (line_start, _) in zip(ends, lines, strict=False):
            self._hide(previous_end, line_start)  # The margin of a list or a quote.
        if last < end:
            self._hide(last - (source[last - 1] == "\n"), end)
        self._mark(_Span(start, end, "pre", language=fence[2]))

    def _link(self, start: int, end: int, url: str) -> None:
        """Any other stays as it was typed: Telegram refuses a message for one bad address."""
        label_start, label_end = self.source.index("[", start) + 1, end - len(url) - 3
        if (
            regex.match(r"https?://\w", url)
            and self.source[label_start:label_end].strip()
            and start >= self.reach.get("text_link", 0)
            and self.links < MOST_ENTITIES
            and self.address_bytes + len(url.encode()) <= MOST_ADDRESS_BYTES
        ):
            self.links, self.address_bytes = self.links + 1, self.address_bytes + len(url.encode())
            self._hide(start, label_start)
            self._hide(label_end, end)
            self._mark(_Span(start, end, "text_link", url))

    def _table(self, start: int, end: int) -> None:
        """Lined up in a fixed font, unless it is too large for that to help."""
        rows, place = [], start
        for line in self.source[start:end].splitlines(keepends=True):
            bars = [place + bar.start() for bar in regex.finditer(r"(?<!\\)\|", line)]
            edges = zip([place, *bars], bars, strict=False)
            rows.append([(right, len("".join(self.shown[left:right]))) for left, right in edges])
            place += len(line)
        if len(rows) * max(map(len, rows)) > MOST_PADDING * 2:
            return
        widths = [max(width for _, width in c) for c in zip_longest(*rows, fillvalue=(0, 0))]
        pads = [
            (bar, ("-" if number == 1 and column else " ") * (widths[column] - width))
            for number, row in enumerate(rows)
            for column, (bar, width) in enumerate(row)
        ]
        padding = self.padding + sum(len(pad) for _, pad in pads)
        if sum(widths) > WIDEST_TABLE or padding > MOST_PADDING:
            return
        self.padding = padding
        for bar, pad in pads:
            place = bar - (pad.startswith("-") and self.source[bar - 1] in " :")
            self.shown[place] = pad + self.shown[place]
        while self.spans and self.spans[-1].start >= start:
            self.spans.pop()
        self.is_code[start:end] = b"\1" * (end - start)
        self._mark(_Span(start, end - (self.source[end - 1] == "\n"), "pre"))

    def _quotes(self) -> None:
        """Telegram has one level of them, so the marks of deeper ones stay."""
        quotes: list[_Span] = []
        for mark in _QUOTE.finditer(self.source):
            start, end = mark.span()
            if self.is_code[start]:
                continue
            self._hide(*mark.span(1))
            if quotes and quotes[-1].end + 1 == start:
                start = quotes.pop().start
            quotes.append(_Span(start, end, "blockquote"))
        self.spans += quotes

    def _spoilers_and_escapes(self) -> None:
        for spoiler in _SPOILER.finditer(self.source):
            if not self.is_code[spoiler.start()] and not self.is_code[spoiler.end() - 1]:
                self._mark(_Span(*spoiler.span(), "spoiler"), 2)
        for escaped in _ESCAPED.finditer(self.source):
            for place in (*escaped.starts(1), *escaped.starts(3)):
                if not self.is_code[place]:
                    self.shown[place] = ""

    def _part(self) -> Part:
        text = "".join(self.shown).rstrip()
        offsets, size = [0, *accumulate(map(units, self.shown))], units(text)
        entities = [
            Entity(span.type, offsets[span.start], length, span.url, span.language)
            for span in self.spans
            if (length := min(offsets[span.end], size) - offsets[span.start]) > 0
        ]
        return Part(text, sorted(entities, key=lambda entity: entity.offset))


def _shadow(source: str) -> str:
    """What the parser is shown. It is ASCII, so that its byte offsets count our characters."""
    shadow = _NEVER_MARKUP.sub(lambda literal: "%" * len(literal[0]), source)
    # Chinese and Japanese put no space between their punctuation and the next word.
    shadow = regex.sub(r"(?V1)[[\p{P}\p{S}]--[\0-\x7f\u3000-\u303f\uff00-\uffef]]", "%", shadow)
    return regex.sub(r"[^\t\n -~]", lambda other: " " if other[0].isspace() else "a", shadow)


def _nodes(shadow: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each node's name, detail and place. One with a slash is the end of that node."""
    for event, place in pyromark.events_with_range(shadow, options=_OPTIONS):
        name, detail = _tagged(event)
        if name in ("Start", "End"):
            slash, (name, detail) = "/" * (name == "End"), _tagged(detail)
            name = slash + name
        yield name, detail, place["start"], place["end"]


def _tagged(value: str | Mapping[str, Any]) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))
