"""Reading JSON from outside, with a bound on its depth that is the same on every Python."""

import json
from typing import Any

from thinkmate_core.errors import TooDeep


def read_json(data: str | bytes, deepest: int) -> Any:
    try:
        document = json.loads(data)
    except RecursionError:
        raise too_deep(deepest) from None
    check_depth(document, deepest)
    return document


def check_depth(value: Any, deepest: int, inside: int = 0) -> None:
    level = [value]
    for _ in range(inside, deepest + 1):
        if not (containers := [child for child in level if isinstance(child, dict | list)]):
            return
        level = [child for c in containers for child in (c.values() if isinstance(c, dict) else c)]
    raise too_deep(deepest)


def too_deep(deepest: int) -> TooDeep:
    return TooDeep(f"nested more than {deepest} levels deep")
