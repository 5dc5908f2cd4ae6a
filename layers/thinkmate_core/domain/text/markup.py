"""Text as Telegram takes it: Markdown turned into entities, in parts that fit a message."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from thinkmate_core.domain.text.markdown import MOST_ENTITIES, Entity, Part, from_markdown, units

__all__ = [
    "REACTIONS",
    "Part",
    "reaction_for",
    "split_as_before",
    "to_parts",
    "unformatted",
    "with_footer",
]

MAX_UNITS = 4096

# What a part has no room for is dropped from the end: first what says least.
_BY_WEIGHT = (
    "text_link",
    "spoiler",
    "strikethrough",
    "blockquote",
    "pre",
    "code",
    "bold",
    "italic",
)
_ONCE_RENDERED = regex.compile(
    r"(?m)^(?:[^\w*\n]|\*+\s|\d+[.)])|[|\\_&~\[\r]|```|\n\n\n|[ \t]\n|\A\n|(?<!\*)\*(?!\*)"
)

# Written as Telegram lists them, without U+FE0F.
REACTIONS = frozenset(
    regex.findall(
        r"\X",
        "❤👍👎🔥🥰👏😁🤔🤯😱🤬😢🎉🤩🤮💩🙏👌🕊🤡🥱🥴😍🐳❤‍🔥🌚🌭💯🤣⚡🍌🏆💔🤨😐🍓🍾💋🖕😈😴😭🤓👻👨‍💻👀🎃🙈"
        "😇😨🤝✍🤗🫡🎅🎄☃💅🤪🗿🆒💘🙉🦄😘💊🙊😎👾🤷‍♂🤷🤷‍♀😡",
    )
)


def reaction_for(emoji: str | None) -> str | None:
    plain = (emoji or "").strip().replace("\ufe0f", "")
    return plain if plain in REACTIONS else None


def to_parts(text: str, *, markdown: bool) -> list[Part]:
    whole = from_markdown(text) if markdown else Part(text, [])
    waiting, parts, start = whole.entities[::-1], [], 0
    here: list[Entity] = []
    for piece in _pieces(whole.text):
        end = start + units(piece)
        here = [entity for entity in here if entity.offset + entity.length > start]
        while waiting and waiting[-1].offset < end:
            here.append(waiting.pop())
        if piece.strip():
            parts.append(Part(piece, _within(here, start, end)))
        start = end
    return parts


def with_footer(parts: list[Part], footer: str) -> list[Part]:
    """Plain text after them, in the last part if there is room."""
    if footer and parts and units(joined := f"{parts[-1].text.rstrip()}\n\n{footer}") <= MAX_UNITS:
        return [*parts[:-1], Part(joined, parts[-1].entities)]
    return parts + to_parts(footer, markdown=False)


def unformatted(part: Part) -> list[Part]:
    """With the addresses of its links written out, for when Telegram refuses its entities."""
    data = part.text.encode("utf-16-le")
    for link in reversed([entity for entity in part.entities if entity.url]):
        end = 2 * (link.offset + link.length)
        data = data[:end] + f" ({link.url})".encode("utf-16-le") + data[end:]
    return to_parts(data.decode("utf-16-le"), markdown=False)


def split_as_before(markdown: str) -> bool:
    """Whether release 1.0, which laid out lists, tables and more anew, cut it where we do."""
    return not _ONCE_RENDERED.search(markdown)


def _within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    kept = set(sorted(entities, key=lambda entity: _BY_WEIGHT.index(entity.type))[:MOST_ENTITIES])
    return [
        replace(
            entity,
            offset=max(entity.offset - start, 0),
            length=min(entity.offset + entity.length, end) - max(entity.offset, start),
        )
        for entity in entities
        if entity in kept
    ]


def _pieces(text: str) -> Iterator[str]:
    """Break at a line if one is near, else at a space, and never inside an emoji."""
    start = 0
    while units(ahead := text[start : start + MAX_UNITS + 1]) > MAX_UNITS:
        room = ahead.encode("utf-16-le")[: 2 * MAX_UNITS].decode("utf-16-le", "ignore")
        graphemes = [match.start() for match in regex.finditer(r"\X", ahead[: len(room) + 1])]
        breaks = (room.rfind("\n") + 1, room.rfind(" ") + 1, graphemes[-1], len(room))
        cut = next(place for place in breaks if place > len(room) // 2)
        yield ahead[:cut]
        start += cut
    yield ahead
