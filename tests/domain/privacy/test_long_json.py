"""A document that is read in pieces reads as `json` reads it whole."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thinkmate_core.domain.privacy.long_json import ANY, LongJson

KEYS = st.sampled_from(["a", "b", "é"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner),
    max_leaves=20,
)


def read(text, size):
    taken = []
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    document = LongJson(
        chunks, {("a",), ("b", ANY, "a")}, lambda *row: taken.append(row), 50
    ).read()
    for (*path, _), value in taken:
        place = document
        for step in path:
            place = place[step]
        place.append(value)
    return document


@given(st.dictionaries(KEYS, VALUES), st.integers(1, 40), st.sampled_from([None, 2]))
def test_it_reads_the_same_wherever_the_pieces_end(document, size, indent):
    assert read(json.dumps(document, indent=indent), size) == document


@pytest.mark.parametrize(
    "broken", ['{"a": [1,]}', '{"a": [1 2]}', '{"a" 1}', '{"a": 1,}', "{1: 2}", "{} x", '{"a": ["x']
)
@pytest.mark.parametrize("size", [1, 100])
def test_what_is_not_json_is_refused_with_its_line(broken, size):
    with pytest.raises(ValueError, match="at line 3"):
        read(f"\n\n{broken}", size)


def test_half_a_surrogate_pair_is_replaced():
    assert read(r'{"a": ["\ud83d", "\ud83d\ude00"]}', 3) == {"a": ["\ufffd", "😀"]}
