"""Which events a language model need not read. In doubt it reads them: what is screened out gets no second look."""

from collections.abc import Mapping, Sequence

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch
from keepsay._extract.procedures import procedures
from keepsay._extract.reader import TERSE_CHARACTERS
from keepsay._text.words import STOP_WORDS, fold

STOP_WORD_SHARE = 0.25


def has_nothing_to_keep(entry: Entry, batch: Batch, before: Mapping[int, Sequence[Entry]]) -> bool:
    # The reader was not trained on what a team wants kept.
    if entry.type != "message" or batch.profile.instructions or batch.profile.record_types:
        return False
    if entry.role == "assistant":
        return not any(procedures(entry))
    reading = batch.readings.get(entry.key)
    # Only for a short message does the reader say what it doubted, and it cannot see what a bare answer answers.
    if reading is None or len(entry.text) > TERSE_CHARACTERS or reading.findings or reading.doubtful or reading.names:
        return False
    is_an_answer = any(
        each.text.rstrip().endswith("?") and len(entry.text.split()) < 5 for each in before[entry.key][-1:]
    )
    return not is_an_answer and _may_be_english(entry.text)


def _may_be_english(text: str) -> bool:
    """The English reader finds nothing in other languages, whatever they say."""
    words = [fold(word).strip(".,!?:;").partition("'")[0] for word in text.split()]
    is_plain = all(letter.isascii() for letter in text if letter.isalpha())
    return is_plain and (len(words) == 1 or sum(word in STOP_WORDS for word in words) >= STOP_WORD_SHARE * len(words))
