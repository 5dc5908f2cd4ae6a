"""Reading a JSON document whose lists may be too long to hold.

Each value goes through `json` itself. Streaming parsers refuse or alter what it takes and old
backups hold: half a surrogate pair, NaN and very large numbers.
"""

import itertools
import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from thinkmate_core.domain.nesting import check_depth, too_deep
from thinkmate_core.domain.values import clean
from thinkmate_core.errors import BadBackup

Path = tuple[str | int, ...]

ANY = "*"
"""In a path, any place in a list."""
MOST_HELD_CHARS = 32_000_000
_MEMBER_CHARS = 100  # What each member on the way to a long list counts as, even an empty one.
# What ends this near to the end of the text so far may go on, as "1" does in "1e+5".
_MARGIN = 16

_SPACE = re.compile(r"[ \t\n\r]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


class LongJson:
    """Hands each element of the `long_lists` to `take`, and leaves those lists empty."""

    def __init__(
        self,
        chunks: Iterator[str],
        long_lists: Collection[Path],
        take: Callable[[Path, Any], None],
        deepest: int,
    ) -> None:
        self._chunks, self._long_lists = chunks, long_lists
        self._take, self._deepest = take, deepest
        self._ways_in = {path[:end] for path in long_lists for end in range(len(path))}
        self._text, self._at, self._line, self._held = "", 0, 1, 0

    def read(self) -> Any:
        """Raises ValueError if it is not JSON."""
        document = self._walk(())
        if self._peek():
            raise self._error("Extra data", self._at)
        return document

    def _walk(self, path: Path) -> Any:
        self._held += _MEMBER_CHARS
        self._check_size(0)
        shape = tuple(ANY if isinstance(step, int) else step for step in path)
        if shape in self._long_lists and self._peek() == "[":
            for place in self._members("]"):
                self._take((*path, place), self._value(len(path) + 1, held=False))
            return []
        if (*shape, ANY) in self._ways_in and self._peek() == "[":
            return [self._walk((*path, place)) for place in self._members("]")]
        if shape in self._ways_in and self._peek() == "{":
            keys = (self._key() for _ in self._members("}"))
            return {key: self._walk((*path, key)) for key in keys}
        return self._value(len(path))

    def _members(self, closer: str) -> Iterator[int]:
        self._at += 1
        for place in itertools.count():
            if self._peek() == closer:
                self._at += 1
                return
            if place:
                self._expect(",")
            yield place

    def _key(self) -> str:
        if self._peek() != '"':
            raise self._error("Expecting a name in double quotes", self._at)
        key: str = self._value(0)
        self._expect(":")
        return key

    def _value(self, depth: int, *, held: bool = True) -> Any:
        self._peek()
        value, end = self._decode()
        raw, self._at = self._text[self._at : end], end
        self._check_size(len(raw))
        self._held += len(raw) if held else 0
        if depth + raw.count("[") + raw.count("{") > self._deepest:
            check_depth(value, self._deepest, depth)
        if _SURROGATE.search(raw):
            return json.loads(clean(json.dumps(value, ensure_ascii=False)))
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise too_deep(self._deepest) from None
            except json.JSONDecodeError as error:
                cut_off = "Unterminated" in error.msg or error.pos + _MARGIN > len(self._text)
                if not (cut_off and self._read_on()):
                    raise self._error(error.msg.removesuffix(" at"), error.pos) from None
            else:
                if end + _MARGIN <= len(self._text) or not self._read_on():
                    return value, end

    def _expect(self, sign: str) -> None:
        if self._peek() != sign:
            raise self._error(f"Expecting {sign!r}", self._at)
        self._at += 1

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _read_on(self) -> bool:
        """It doubles what is unread, so that a long value is parsed only a few times."""
        unread = len(self._text) - self._at
        self._check_size(unread)
        more, size = [], 0
        while size <= unread and (chunk := next(self._chunks, None)) is not None:
            more.append(chunk)
            size += len(chunk)
        if size:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return size > 0

    def _check_size(self, chars: int) -> None:
        if self._held + chars > MOST_HELD_CHARS:
            raise BadBackup(
                f"the file has over {MOST_HELD_CHARS:,} characters in one value, or outside its "
                "lists of turns and archived items"
            )

    def _error(self, problem: str, at: int) -> ValueError:
        line = self._line + self._text.count("\n", 0, at)
        return ValueError(f"{problem} at line {line}")
