"""A rich message as plain lines. Read from raw JSON, a new kind of block keeps its words."""

from typing import Any

from thinkmate_core.domain.messages.quoting import quoted
from thinkmate_core.domain.values import clean

# Deeper lists go no further right, so the text grows only in step with its source.
DEEPEST_INDENT = 4
_QUOTATIONS = ("blockquote", "expandable_blockquote", "pullquote")
_UNOPENED = {
    "photo": "photo",
    "video": "video",
    "animation": "GIF",
    "audio": "audio file",
    "voice_note": "voice note",
    "document": "document",
    "map": "map",
}
# In the order in which they are shown.
_INLINE = ("summary", "text", "alternative_text", "expression", "button")
_BELOW = ("blocks", "buttons", "caption", "credit")


class Page:
    """Its recursion is bounded by the depth that an update's body may have."""

    def __init__(self, rich_message: Any) -> None:
        self.urls: list[str] = []
        self.mentions: set[str] = set()
        self.photo: Any = None
        """The sizes of its first picture, which is opened like any other."""
        self._quoting = False
        self.text = clean("\n".join(self._lines(rich_message, 0)))

    def _lines(self, block: Any, depth: int) -> list[str]:
        lines: list[str] = []
        if isinstance(block, list):
            for child in block:
                lines += self._lines(child, depth)
            return lines
        if not isinstance(block, dict):
            return _unless_blank(self._inline(block))
        kind = _string(block, "type")
        quotes = kind in _QUOTATIONS and not self._quoting
        self._quoting |= quotes
        lines += self._attachment(kind, block) + _unless_blank(self._inline(block))
        for item in _list(block.get("items")):
            first, *rest = self._lines(item, depth + 1) or [""]
            lines += [f"{'  ' * min(depth, DEEPEST_INDENT)}{_bullet(item)} {first.lstrip()}", *rest]
        for row in _list(block.get("cells")):
            lines.append(" | ".join([self._inline(cell) for cell in _list(row)]))
        for name in _BELOW:
            child = block.get(name)
            is_spans = name in ("caption", "credit") and isinstance(child, list)
            lines += self._lines({"text": child} if is_spans else child, depth)
        if not quotes:
            return lines
        self._quoting = False
        return [quoted("\n".join(lines))] if lines else []

    def _attachment(self, kind: str, block: dict[str, Any]) -> list[str]:
        if kind == "photo" and not self.photo and block.get("photo"):
            self.photo = block["photo"]
            return []
        return [f"[{_UNOPENED[kind]}, not opened]"] if kind in _UNOPENED else []

    def _inline(self, span: Any) -> str:
        if isinstance(span, dict):
            self._note_targets(span)
            span = [span[name] for name in _INLINE if name in span]
        if isinstance(span, list):
            return "".join(map(self._inline, span))
        return span if isinstance(span, str) else ""

    def _note_targets(self, span: dict[str, Any]) -> None:
        if (url := _string(span, "url")) and url != span.get("text"):
            self.urls.append(clean(url))
        if span.get("type") == "mention":
            name = _string(span, "username") or _string(span, "text")
            self.mentions.add(name.removeprefix("@").lower())
        elif isinstance(user := span.get("user"), dict):
            self.mentions.add(str(user.get("id")))


def _bullet(item: Any) -> str:
    item = item if isinstance(item, dict) else {}
    if item.get("has_checkbox"):
        return box(ticked=bool(item.get("is_checked")))
    return _string(item, "label") or "-"


def box(*, ticked: bool) -> str:
    return "☑" if ticked else "☐"


def _unless_blank(line: str) -> list[str]:
    return [line] if line.strip() else []


def _string(node: dict[str, Any], name: str) -> str:
    value = node.get(name)
    return value if isinstance(value, str) else ""


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
