"""Text as Telegram takes it."""

import regex
from hypothesis import given
from hypothesis import strategies as st

from thinkmate_core.domain.text.markup import REACTIONS, to_parts


def units(text):
    return len(text.encode("utf-16-le")) // 2


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "é ", "\n", "🌋", "👩‍👩‍👧", "🇵🇹", "न्दी"]), st.integers(1, 2500)
        ),
        max_size=4,
    )
)
def test_splitting_loses_nothing_and_cuts_no_character(runs):
    text = "".join(piece * count for piece, count in runs)
    parts = [part.text for part in to_parts(text, markdown=False)]

    assert all(part.strip() and units(part) <= 4096 for part in parts)
    visible = [[g for g in regex.findall(r"\X", t) if g.strip()] for t in (text, *parts)]
    assert visible[0] == [grapheme for part in visible[1:] for grapheme in part]


@given(
    st.lists(
        st.sampled_from(["**", "_", "`", "```", "[a](b)", "> ", "<b>", "🌋", "\n", "word " * 400]),
        max_size=14,
    )
)
def test_any_markdown_gives_entities_inside_their_part_and_keeps_its_words(pieces):
    parts = to_parts("\n".join(pieces), markdown=True)

    assert sum(part.text.count("word") for part in parts) == "".join(pieces).count("word")
    for part in parts:
        assert all(0 <= e.offset < e.offset + e.length <= units(part.text) for e in part.entities)


def test_what_people_mean_literally_survives_markdown():
    text = "2*3*4 is <b>24</b>, Vec<T>, $5 or $6 ¯\\_(ツ)_/¯"
    assert [part.text for part in to_parts(text, markdown=True)] == [text]
    assert len(REACTIONS) == 73
