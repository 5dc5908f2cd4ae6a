"""Text as search terms. Archived rows keep their terms, so a change here reaches only new rows."""

import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import pairwise

import regex
import Stemmer

from thinkmate_core.domain.values import normalised

MAX_WORD_CHARS = 40
MONTHS = "january february march april may june july august september october november december"

# These scripts put no spaces between words, or glue particles to them.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_TOKEN = regex.compile(rf"({_UNSPACED}+)|({_LETTER}(?:{_LETTER}|\p{{M}})*)", regex.V1)
_CONTRACTION = regex.compile(r"\b\w+n['’]t\b|(?<=\w)['’](?:s|m|d|re|ve|ll)\b")
# People leave out Latin accents, the dots of ё and the Devanagari nukta as they please.
_OPTIONAL_MARK = regex.compile(r"(?<=\p{Latin})\p{M}+|(?<=е)\u0308|\u093c|[\u200c\u200d\ufe0f]")
_SCRIPT = regex.compile(r"(?P<russian>\p{Cyrillic})|(?P<hindi>\p{Devanagari})")

# What the published lists lack, and the one word that they should not have (Hindi "home").
_MORE_STOP_WORDS = {
    "english": "would could might shall also",
    "russian": "это мои мое мою моей моего",
    "hindi": "क्या कब कहाँ कहां क्यों कैसे मेरा मेरी मेरे मुझे मैंने हम हूँ हूं",
    "chinese": "我 吗 呢 什 啊",
}
_NEVER_STOP_WORDS = {"घर"}

# People tell things in the past tense and ask in the present, and no stemmer joins these.
_IRREGULAR_FORMS = """
    begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven
    eat:ate,eaten feel:felt find:found fly:flew,flown foot:feet forget:forgot,forgotten
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lend:lent lose:lost make:made man:men meet:met pay:paid
    ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent sing:sang,sung sleep:slept
    speak:spoke,spoken spend:spent steal:stole,stolen swim:swam take:took,taken teach:taught
    tell:told think:thought throw:threw,thrown tooth:teeth wake:woke wear:wore,worn win:won
    woman:women write:wrote,written
"""
_BASE_FORM = {
    form: entry.partition(":")[0]
    for entry in _IRREGULAR_FORMS.split()
    for form in entry.partition(":")[2].split(",")
}


def stems(text: str) -> list[str]:
    """The content words of `text`, stemmed, in order and with repeats."""
    return [forms[0] for forms in _readings(text)]


def search_terms(text: str) -> list[str]:
    """The stems, under every language that the text could be in."""
    return [form for forms in _readings(text) for form in dict.fromkeys(forms)]


def mentions(text: str, subjects: Iterable[str]) -> bool:
    """Whether `text` has every content word of one of the subjects."""
    said = set(search_terms(text))  # A word alone may be stemmed as another language's.
    return any(
        said.issuperset(wanted)
        if (wanted := stems(subject))
        else normalised(subject) == normalised(text)
        for subject in subjects
    )


def index_terms(text: str, facts: Sequence[str], at: datetime, speaker: str = "") -> list[str]:
    """What a row is found by: its words, the facts that cite it, its speaker and its month."""
    month = f"{MONTHS.split()[at.month - 1]} {at.year}"
    terms = [term for part in (text, *facts, speaker) for term in search_terms(part)]
    return terms + stems(month)


def _readings(text: str) -> Iterator[list[str]]:
    """Each content word's possible stems, the likeliest first."""
    tokens = _TOKEN.findall(_CONTRACTION.sub("", _fold(text)))
    latin = _latin_languages([word for _, word in tokens])
    for run, word in tokens:
        if run:
            yield from ([gram] for gram in _grams(run))
            continue
        script = _SCRIPT.match(word)
        languages = [script.lastgroup] if script and script.lastgroup else latin
        if word not in _stop_words(languages[0]):
            base = _BASE_FORM.get(word, word[:MAX_WORD_CHARS])
            yield [_stemmer(language).stemWord(base) for language in languages]


def _latin_languages(words: Sequence[str]) -> list[str]:
    """Stop words tell English from Spanish. Names are shared, so English always stays a reading."""
    english = sum(word in _stop_words("english") for word in words)
    spanish = sum(word in _stop_words("spanish") for word in words)
    if english > spanish:
        return ["english"]
    # One alone proves nothing: "son" and "sea" are Spanish stop words.
    return ["spanish", "english"] if spanish > max(english, 1) else ["english", "spanish"]


def _grams(run: str) -> list[str]:
    """Chinese characters and pairs of characters stand in for words."""
    stop = _stop_words("chinese")
    singles = [c for c in run if c not in stop and unicodedata.name(c, "").startswith("CJK")]
    return singles + [a + b for a, b in pairwise(run) if not (a in stop and b in stop)]


def _fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _OPTIONAL_MARK.sub("", decomposed))


@cache
def _stemmer(language: str) -> "Stemmer.Stemmer":
    return Stemmer.Stemmer(language)


@cache
def _stop_words(language: str) -> frozenset[str]:
    file = files("thinkmate_core.domain.text").joinpath("stop_words.toml")
    listed = tomllib.loads(file.read_text(encoding="utf-8"))[language].split()
    words = [*listed, *_MORE_STOP_WORDS.get(language, "").split()]
    return frozenset(map(_fold, words)) - _NEVER_STOP_WORDS
