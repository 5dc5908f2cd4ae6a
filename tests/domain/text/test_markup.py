"""Text as Telegram takes it."""

import pytest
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


def shown(markdown):
    """The one part's text, and what each entity covers."""
    [part] = to_parts(markdown, markdown=True)
    data = part.text.encode("utf-16-le")
    return part.text, [
        (e.url or e.type, data[2 * e.offset : 2 * (e.offset + e.length)].decode("utf-16-le"))
        for e in part.entities
    ]


LITERAL = [
    r"edit __init__.py in C:\Users\sam\_notes\*.txt",
    r"\\server\share\_old\*",
    r"C:\Program Files\_a_\[b]\.git",
    r"match \d+\.\* or \(x^2\)",
    "call __init__ or obj.__dict__",
    "*.txt",
    "src/*.py and tests/*.py",
    "**/*.js or **/*.ts",
    "rm *.* and *draft*.md",
    "snake_case_name",
    "_private_name and class_",
    "f(*args, **kwargs)",
    "2*3*4",
    "a*b + c*d",
    "x**2 + y**2",
    "(a+b)*(c+d)*(e+f)",
    "5 * 3 * 2",
    "f*ck this sh*t",
    "<div>a</div> <!-- b --> <https://a.example>",
    "&amp; &copy; &#42;",
    "#hashtag and C#",
    "~5 to 10~ km",
    "a || b || c",
    "cells[i](x) [1] [^2]",
    "[mail](mailto:a@b.example)",
    "https://a.example/_b_/c?d=*e*&f=__g__",
    "don`t and can`t",
    "-_- ^_^ *_*",
]
LITERAL_LINES = [
    "# of guests: 4",
    ">5 people\n\n>_<",
    "7. seven\n7. again\n1990. A year",
    "+ pro\n- con\n  - nested\n    - [x] deeper",
    "Total\n---\n\n* * * * *",
    "[1]: https://a.example",
    "~~~ hooray\nso glad",
    "```word",
    "```word\n\n```\nnext",
    "a\n\n\n    indented  \nb",
]


@pytest.mark.parametrize("text", LITERAL + LITERAL_LINES)
def test_what_only_looks_like_markup_arrives_whole(text):
    assert shown(text) == (text, [])


@pytest.mark.parametrize(
    ("markdown", "text", "entities"),
    [
        ("🌋 **very** good", "🌋 very good", [("bold", "very")]),
        ("*so* (_very_) ~~bad~~", "so (very) bad", [
            ("italic", "so"), ("italic", "very"), ("strikethrough", "bad")]),
        ("***both***", "both", [("italic", "both"), ("bold", "both")]),
        ("__two words__", "two words", [("bold", "two words")]),
        ("**rm *.txt now**", "rm *.txt now", [("bold", "rm *.txt now")]),
        ("**__init__.py**", "__init__.py", [("bold", "__init__.py")]),
        ("**/help**, **a**/**b**", "/help, a/b", [("bold", "/help"), ("bold", "a"), ("bold", "b")]),
        ("**S**mart habl**o**", "Smart hablo", [("bold", "S"), ("bold", "o")]),
        ("这是**重要：**的", "这是重要：的", [("bold", "重要：")]),
        ("<p>\n**a**", "<p>\na", [("bold", "a")]),
        ("he ||dies||!", "he dies!", [("spoiler", "dies")]),
        (r"\*not this\* 2 \* 3", "*not this* 2 * 3", []),
        (r"`**a** \* ||b||`", r"**a** \* ||b||", [("code", r"**a** \* ||b||")]),
        ("```py\n# a\n> b\n```\nc", "# a\n> b\nc", [("pre", "# a\n> b")]),
        ("```not a language\nb", "not a language\nb", [("pre", "not a language\nb")]),
        ("1. a\n   ```\n   b\n   ```\n2. c", "1. a\nb\n2. c", [("pre", "b")]),
        ("## Plan\r\n* a\r\n  * b", "Plan\n• a\n  • b", [("bold", "Plan")]),
        ("> a\n>\n> > b\nc", "a\n\n> b\nc", [("blockquote", "a\n\n> b")]),
        ("Look![a](https://b.example/c_(d))", "Look!a", [("https://b.example/c_(d)", "a")]),
        ("![a cat](https://b.example)", "a cat", [("https://b.example", "a cat")]),
    ],
)  # fmt: skip
def test_markup_that_was_meant_is_formatted(markdown, text, entities):
    assert shown(markdown) == (text, entities)


def test_a_table_is_lined_up_and_keeps_a_cell_too_many():
    table = "| Day  | km |\n|------|----|\n| Sat  | 12 | far |\n| Next | 7  |"

    assert shown("| Day | km |\n|-|-|\n| **Sat** | 12 | far |\n| Next | 7 |") == (
        table,
        [("pre", table)],
    )


MEANT = {"**bold**": "bold", "*it*": "it", "`a*b`": "a*b", "[here](https://a.example)": "here"}


@given(
    st.lists(st.sampled_from([*LITERAL, *MEANT, "🌋", "plain"]), max_size=12),
    st.sampled_from([" ", ", ", "\n", "\n\n"]),
)
def test_only_markup_that_was_meant_is_lost(pieces, gap):
    parts = to_parts(gap.join(["so", *pieces]), markdown=True)

    assert parts[0].text == gap.join(["so", *(MEANT.get(piece, piece) for piece in pieces)])
    assert len(parts[0].entities) == sum(piece in MEANT for piece in pieces)


MARKS = ["- ", "> ", "1. ", "* ", "# ", "*", "**", "_", "`", "```", "~~", "|", "[", "](", "\\", " "]
BLOCKS = ["\n", "\n|a|b|\n|-|-|\n", "|c|d|\n", "*e* ", "[f](https://g.example) ", "é🌋", "word "]


@given(
    st.lists(
        st.tuples(st.sampled_from(MARKS + BLOCKS), st.sampled_from([1, 1, 2, 30, 700])), max_size=9
    )
)
def test_any_markdown_fits_about_as_many_parts_as_its_length_needs(runs):
    text = "".join(piece * count for piece, count in runs)
    parts = to_parts(text, markdown=True)

    assert len(parts) <= units(text) // 3000 + 2
    for part in parts:
        assert units(part.text) <= 4096
        assert len(part.entities) <= 100
        assert all(0 <= e.offset < e.offset + e.length <= units(part.text) for e in part.entities)
    arrived = "".join(part.text + "".join(e.url or "" for e in part.entities) for part in parts)
    assert all(arrived.count(sign) >= text.count(sign) for sign in "abcdefgé🌋1-")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("- " * 2000 + "x", 1),
        (f"|{'a' * 3000}|b|\n|-|-|\n" + "|c|d|\n" * 500, 2),
        ("*a* " * 2000, 1),
    ],
    ids=["nested list", "table", "entities"],
)
def test_layout_does_not_multiply_the_parts(text, parts):
    assert len(to_parts(text, markdown=True)) == parts


def test_past_the_limit_on_entities_no_address_is_lost():
    links = [f"https://a.example/{n}/" for n in range(130)]
    text, entities = shown("*a* " * 50 + " ".join(f"[b]({link})" for link in links))

    assert len(entities) == 100
    assert all(link in text or (link, "b") in entities for link in links)
