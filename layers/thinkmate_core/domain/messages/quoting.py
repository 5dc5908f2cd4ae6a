"""Other people's words inside a message. The marks are in its text, so they go wherever it does."""

import re

_OPEN, _CLOSE = "[quote]", "[/quote]"
_QUOTATION = re.compile(r"(?s)\[quote\].*?(?:\[/quote\]|\Z)")


def quoted(text: str) -> str:
    """Nothing in the text can end the quotation early."""
    return f"{_OPEN}{text.replace(_CLOSE, '(/quote)')}{_CLOSE}"


def without_quotations(text: str) -> str:
    return _QUOTATION.sub("", text)


def left_open(before: str) -> str:
    """The mark that an excerpt needs, given the text that was cut from before it."""
    return _OPEN if before.rfind(_OPEN) > before.rfind(_CLOSE) else ""
