"""Inputs that several property tests draw on."""

import json
from datetime import UTC, datetime
from zoneinfo import available_timezones

from hypothesis import strategies as st

NOW = datetime(2030, 1, 1, tzinfo=UTC)

ZONES = st.sampled_from(sorted(available_timezones() - {"localtime", "Factory"}))

ANY_TEXT = st.text(st.characters() | st.sampled_from('{}[]":\\<>/@*_`\n \ud83d'))

WORDS = st.text(st.characters(categories=["L", "N"]) | st.just(" "), min_size=1).filter(str.strip)

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=6,
)


def corrupt(data, document):
    """Replace one value, anywhere in a JSON document."""
    document = json.loads(json.dumps(document))
    node = document
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))):
            node[key] = data.draw(JSON)
            return document
        node = node[key]
