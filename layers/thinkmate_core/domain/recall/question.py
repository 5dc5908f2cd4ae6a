"""What to search for, given a message and the turns before it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import regex

from thinkmate_core.domain.text.words import MONTHS, search_terms, stems

MAX_TERMS = 100
MAX_EARLIER_TERMS = 16
MAX_MEANING_CHARS = 1000
FOLLOW_UP_STEMS = 2

_PLEASANTRIES = """
    hi hello hey bye goodbye thanks thx please ok okay yes yeah yep nope lol haha hmm oh wow
    привет пока спасибо пожалуйста ок ага hola adiós gracias vale jaja
    नमस्ते धन्यवाद शुक्रिया हाँ
"""
_CHINESE_PLEASANTRY = regex.compile("[你您]好|谢谢[你您]?|再见|好的|哈哈+|嗯+")
_WAYS_OF_ASKING = """
    remember remind recall tell say mention know else
    помнишь напомни расскажи говорил recuerdas acuerdas dime dije याद बताओ बताया 记得 告诉
"""
_MONTHS_ELSEWHERE = (
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर",
)
_CHINESE_MONTH = regex.compile(r"(?<![0-9])(1[0-2]|[1-9])\s*月")
_MAY_THE_VERB = regex.compile(
    r"(?<=\b(?:i|you|we|he|she|it|they) )may\b|\bmay(?= (?:i|we|be|have|not)\b)", regex.I
)


class Question(NamedTuple):
    terms: list[str]
    earlier_terms: list[str]  # Only a short follow-up has these.
    stems: frozenset[str]  # One for each word, where the terms have every reading of it.
    text: str  # What an embedding is made of.


def read_question(message: str, earlier: Sequence[str], bot_name: str) -> Question | None:
    """None when the message asks nothing of memory: a greeting, thanks, or emoji alone."""
    small_talk = _terms_of(f"{_PLEASANTRIES} {bot_name}")
    said = set(stems(_CHINESE_PLEASANTRY.sub(" hi ", message)))
    if not any(map(str.isalnum, message)) or (said and said <= small_talk):
        return None
    ignored = small_talk | _terms_of(_WAYS_OF_ASKING)
    # Longer words are the rarer ones, which is all that is known before the search.
    terms = sorted(_terms(message, ignored), key=len, reverse=True)[:MAX_TERMS]
    before = list(earlier[-2:]) if len(said - ignored) <= FOLLOW_UP_STEMS else []
    earlier_terms = [t for turn in reversed(before) for t in _terms(turn, ignored | set(terms))]
    if not terms and not earlier_terms:
        return None
    text = message if terms else "\n".join([*before, message])
    earlier_terms = list(dict.fromkeys(earlier_terms))[:MAX_EARLIER_TERMS]
    all_stems = frozenset(said.union(*map(stems, before)))
    return Question(terms, earlier_terms, all_stems, text[-MAX_MEANING_CHARS:])


def _terms(text: str, ignored: frozenset[str]) -> list[str]:
    """Rows are indexed under their month's English name, so other names are translated."""
    terms = search_terms(_MAY_THE_VERB.sub("", text))
    months = [_month_numbers()[term] for term in terms if term in _month_numbers()]
    months += [int(number) for number in _CHINESE_MONTH.findall(text)]
    terms += [term for month in months for term in stems(MONTHS.split()[month - 1])]
    return [term for term in dict.fromkeys(terms) if term not in ignored]


@cache
def _month_numbers() -> dict[str, int]:
    return {
        stems(name)[0]: number
        for names in _MONTHS_ELSEWHERE
        for number, name in enumerate(names.split(), start=1)
    }


@cache
def _terms_of(words: str) -> frozenset[str]:
    """Without the Spanish stems, which are short enough to collide with other words."""
    return frozenset(stems(f"the {words}"))
