"""Terms and questions, with no database."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thinkmate_core.domain.recall.question import MAX_TERMS, read_question
from thinkmate_core.domain.text.words import index_terms, search_terms, stems

MAY = datetime(2025, 5, 9, tzinfo=UTC)


def asked(message, *earlier):
    return read_question(message, earlier, "ThinkMate")


@pytest.mark.parametrize(
    ("told", "sought"),
    [
        ("we were running", "runs"),
        ("I bought it", "buy"),
        ("at the Café", "cafe"),
        ("my son's", "son"),
        ("the computer", "computers"),
        ("me encantan los perros", "perra"),
        ("las canciones de ella", "cancion"),
        ("у меня ёжики", "ежика"),
        ("मेरी किताबें", "किताब"),
        ("मेरा घर", "घर"),
        ("我的猫叫小白", "猫"),
        ("我住在上海", "上海"),
    ],
)
def test_forms_of_a_word_meet(told, sought):
    assert set(search_terms(told)) & set(search_terms(sought))


@pytest.mark.parametrize(
    "text", ["what is it that I don't", "de la que", "и что это", "यह क्या है", "我的", "😀 $ -"]
)
def test_stop_words_and_symbols_are_not_terms(text):
    assert stems(text) == []


def test_a_row_is_indexed_with_its_facts_its_speaker_and_its_month():
    terms = index_terms("собака", ["Has a dog"], MAY, "Ilka")

    assert terms == ["собак", "dog", "ilka", "may", "2025"]


@pytest.mark.parametrize("message", ["in May", "en mayo", "в мае", "मई में", "5月"])
def test_a_month_is_understood_in_each_language(message):
    assert "may" in asked(message).terms


def test_may_the_verb_is_no_month():
    assert asked("I may sell the piano").terms == ["piano", "sell"]


@pytest.mark.parametrize(
    "message", ["", "👍", "???", "ok, thanks!", "Hi ThinkMate", "спасибо", "你好", "谢谢你"]
)
def test_small_talk_asks_nothing(message):
    assert asked(message, "my sister is in Lisbon") is None


def test_only_a_short_message_leans_on_earlier_turns():
    earlier = "my sister is in the city"

    assert asked("and her?", earlier).earlier_terms == ["sister", "citi"]
    assert asked("which train goes to the airport?", earlier).earlier_terms == []


def test_a_long_message_gives_a_bounded_query():
    assert len(asked(" ".join(f"word{n}" for n in range(500))).terms) == MAX_TERMS


@given(st.text(st.characters()))
def test_any_text_gives_terms_that_can_be_stored(text):
    for term in index_terms(text, [text], MAY):
        assert term.encode()
        assert not term.startswith("$")
