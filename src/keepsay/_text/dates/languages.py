"""Tells which sentences are in another language whose dates we read. Its rules are compiled when it is first met."""

from collections import Counter
from collections.abc import Iterator, Set
from functools import cache

from keepsay._text.dates.locales import locale
from keepsay._text.dates.reading import Language
from keepsay._text.lazy import regex

_OTHER = "other"
# Frequent words, folded. A word of two languages is listed for both, or for neither.
_COMMON = {
    # English, and Dutch and Italian, which would else pass for German and French.
    _OTHER: "the i you he she we they it is are were be been have has had does did will would can could not and or but "
    "of to at for from with by about my your his her our their this that these what when where who how why there "
    "said went got like love just new ik het een niet ben zijn che della sono ho",
    "es": "el la los las un una de del al en y que es fue fui por para con mi mis su se lo yo muy pero este esta estoy "
    "voy vamos tengo hay cuando donde desde hasta entre antes despues hace dentro pasado pasada proximo proxima anoche "
    "dia dias ano anos semana semanas mes meses",
    "de": "der die das den dem des ein eine einen einem einer und ist sind bin habe haben hatte ich du wir sie es ihr "
    "nicht mit von vom zum zur zu im am auf fur bei nach seit bis vor ab mein meine wann wo wie werde wird hier komm "
    "letzte letzten letztes nachste nachsten nachstes tagen woche wochen wochenende monat monaten jahr jahre jahren",
    "fr": "le la les l un une de du des d en et que qu qui est suis sont ai avons etait je j tu il elle nous vous ils "
    "ne pas pour avec dans sur chez ce cette mon ma mes au aux quand depuis entre avant apres dernier derniere "
    "prochain prochaine soir matin jours semaine semaines mois ans annee hui",
    "pt": "o os um uma de da das dos em na nas nos e que foi fui eu voce nao por para com meu minha se este esta estou "
    "vou vamos tenho quando onde desde ate entre antes depois ha daqui atras passado passada proximo proxima feira "
    "dia dias ano anos semana semanas mes meses sexta quinta quarta terca neste nesta",
}
# These are also English, or names in English text, so they are no sign of a language.
_ENGLISH_TOO = frozenset(
    {"april", "august", "september", "november", "mars", "mayo", "marco", "julio", "avril", "janeiro", "mai", "montag"}
)
_WORD = regex(r"[a-z]+")
_ENGLISH_ENDING = regex(r"[a-z]{3}(?:ing|ed|'s)\b")
_SENTENCE = regex(r"(?:[^.!?\n]|\.(?!\s)|(?<=\d)(?<!\d{4})\.|\.(?=\s\d))+")
_HAN = regex("[\u4e00-\u9fff]")
_KANA = regex("[\u3041-\u30fa]")
# Japanese this short may have no kana: "来週会議".
_SHORT = 12


def foreign_parts(folded: str, words: Set[str]) -> Iterator[tuple[Language, int, int]]:
    """Each language but English with where a part in it starts and ends. `words` are those of the text."""
    if _HAN.search(folded):
        codes = ["ja"] if _KANA.search(folded) else ["zh", "ja"] if len(folded) <= _SHORT else ["zh"]
        yield from ((_language(code), 0, len(folded)) for code in codes)
    if _foreign_signs().isdisjoint(words):
        return
    overall = _scores(folded)
    for sentence in _SENTENCE.finditer(folded):
        scores = _scores(sentence[0])
        ranks = {code: (score, overall[code]) for code, score in scores.items() if score > scores[_OTHER]}
        yield from ((_language(code), *sentence.span()) for code in ranks if ranks[code] == max(ranks.values()))


def _scores(text: str) -> Counter[str]:
    signs = _signs()
    scores = Counter(code for word in _WORD.findall(text) for code in signs.get(word, ()))
    scores[_OTHER] += len(_ENGLISH_ENDING.findall(text))
    return scores


@cache
def _signs() -> dict[str, list[str]]:
    """The languages that each word speaks for."""
    signs: dict[str, list[str]] = {}
    for code, common in _COMMON.items():
        words = set(common.split())
        if code != _OTHER:
            known = locale(code)
            # French "hier" is German for "here", so it takes another French word to make it a date.
            words |= {*known.months, *known.weekdays, *known.named} - _ENGLISH_TOO - {"hier"}
        for word in words:
            signs.setdefault(word, []).append(code)
    return signs


@cache
def _foreign_signs() -> frozenset[str]:
    return frozenset(word for word, codes in _signs().items() if codes != [_OTHER])


@cache
def _language(code: str) -> Language:
    if code in ("zh", "ja"):
        from keepsay._text.dates import east_asian

        return east_asian.language(code)
    from keepsay._text.dates import european

    return european.language(code)
