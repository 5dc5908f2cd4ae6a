"""Text as Telegram takes it: Markdown turned into entities, in parts that fit a message."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import regex
from telegramify_markdown import MessageEntity, convert, utf16_len

MAX_UNITS = 4096

# Code is passed over. Elsewhere the converter would drop `<tags>`, a lone backslash and the
# stars of 2*3*4, all of which people mean literally in a chat.
_CODE_OR_LITERAL = regex.compile(
    r"(?s)(```.*?(?:```|\Z)|`[^`\n]+`)|(<|\$|(?<=\d)\*(?=\d)|(?<=¯)\\_|(?<=\))_(?=/¯))"
)

# Written as Telegram lists them, without U+FE0F.
REACTIONS = frozenset(
    regex.findall(
        r"\X",
        "❤👍👎🔥🥰👏😁🤔🤯😱🤬😢🎉🤩🤮💩🙏👌🕊🤡🥱🥴😍🐳❤‍🔥🌚🌭💯🤣⚡🍌🏆💔🤨😐🍓🍾💋🖕😈😴😭🤓👻👨‍💻👀🎃🙈"
        "😇😨🤝✍🤗🫡🎅🎄☃💅🤪🗿🆒💘🙉🦄😘💊🙊😎👾🤷‍♂🤷🤷‍♀😡",
    )
)


class Part(NamedTuple):
    text: str
    entities: list[MessageEntity]


def reaction_for(emoji: str | None) -> str | None:
    plain = (emoji or "").strip().replace("\ufe0f", "")
    return plain if plain in REACTIONS else None


def to_parts(text: str, *, markdown: bool) -> list[Part]:
    whole = _from_markdown(text) if markdown else Part(text, [])
    parts, start = [], 0
    for piece in _pieces(whole.text):
        end = start + utf16_len(piece)
        entities = [
            replace(entity, offset=left - start, length=right - left)
            for entity in whole.entities
            if (left := max(entity.offset, start))
            < (right := min(entity.offset + entity.length, end))
        ]
        if piece.strip():
            parts.append(Part(piece, entities))
        start = end
    return parts


def _from_markdown(markdown: str) -> Part:
    escaped = _CODE_OR_LITERAL.sub(lambda m: m[1] or regex.sub("(.)", r"\\\1", m[2]), markdown)
    text, entities = convert(escaped, latex_escape=False)
    # Telegram refuses a whole message for one link that is not a web address.
    usable = [e for e in entities if e.url is None or regex.match(r"https?://", e.url)]
    return Part(text.rstrip(), usable) if text.strip() else Part(markdown, [])


def _pieces(text: str) -> Iterator[str]:
    """Break at a line if one is near, else at a space, and never inside an emoji."""
    while utf16_len(text) > MAX_UNITS:
        room = text[:MAX_UNITS].encode("utf-16-le")[: 2 * MAX_UNITS].decode("utf-16-le", "ignore")
        graphemes = [match.start() for match in regex.finditer(r"\X", text[: len(room) + 1])]
        breaks = (room.rfind("\n") + 1, room.rfind(" ") + 1, graphemes[-1], len(room))
        cut = next(place for place in breaks if place > len(room) // 2)
        yield text[:cut]
        text = text[cut:]
    yield text
