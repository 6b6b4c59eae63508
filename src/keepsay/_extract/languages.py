"""Whether a store is English or multilingual. The store holds the choice, and every process follows it."""

from keepsay._extract.understanding import TRAINED, Understanding
from keepsay._log.rebuild import queue_for_embedder
from keepsay._models.embedder import DEFAULT_EMBEDDER, Embedder, open_embedder
from keepsay._runtime.user_store import Runtime
from keepsay._store import log, properties
from keepsay._store.log import Selection
from keepsay._store.users import Tx
from keepsay._text.words import STOP_WORDS, fold

ENGLISH, MULTILINGUAL = "english", "multilingual"

SAMPLE = 100
FEWEST_TEXTS = 5
# English prose has well over this share of English stop words, and other languages have few that look the same.
STOP_WORD_SHARE = 0.15
SUGGESTING_SHARE = 0.3
SUGGESTION = (
    "Much of this memory is not in English. `keepsay rebuild --multilingual` brings models for other languages"
    " (a download of 480 MB), and the store remembers the choice."
)


def choose(runtime: Runtime, multilingual: bool) -> None:
    """Vectors and records are then made anew in the background. Until they are, search goes by words."""
    language = MULTILINGUAL if multilingual else ENGLISH
    if chosen(runtime) == language:
        return
    # The main database comes last, so that a choice which was cut short is made again.
    for database in reversed(list(runtime.directory.databases())):
        with database.write() as connection:
            properties.put(connection, properties.LANGUAGE, language)
            if not runtime.settings.get("embedder"):
                queue_for_embedder(connection, _embedder(language).name)


def follow(runtime: Runtime) -> None:
    """Takes up the models that the store's choice calls for. An embedder that the user named stays."""
    language = chosen(runtime)
    if runtime.understanding and runtime.understanding.language != language:
        runtime.understanding = Understanding(language)
    if not runtime.settings.get("embedder"):
        embedder, wanted = runtime.embedding.embedder, _embedder(language)
        if embedder is None or embedder.name != wanted.name:
            runtime.embedding.use(wanted)


def download(language: str) -> None:
    _embedder(language).embed(["Is it working?"])
    Understanding(language).load()


def suggestion(tx: Tx) -> str | None:
    if properties.get(tx.connection, properties.LANGUAGE) == MULTILINGUAL:
        return None
    latest = log.in_time_order(tx, Selection(types=("message", "document", "write")), limit=SAMPLE, newest_first=True)
    verdicts = [_is_english(entry.text[:500]) for entry in latest if entry.role == "user"]
    english, other = verdicts.count(True), verdicts.count(False)
    return SUGGESTION if other >= max(FEWEST_TEXTS, SUGGESTING_SHARE * (english + other)) else None


def _is_english(text: str) -> bool | None:
    """None for what is too short to tell, or is mostly code, numbers or names."""
    if sum(letter.isalpha() and ord(letter) > 0x24F for letter in text) > len(text) / 3:
        return False
    words = [word for each in text.split() if (word := each.strip(".,!?¿¡:;").split("'")[0]).isalpha()]
    if len(words) < max(6, 0.8 * len(text.split())):
        return None
    return sum(fold(word) in STOP_WORDS for word in words if word.isascii()) >= STOP_WORD_SHARE * len(words)


def chosen(runtime: Runtime) -> str:
    with runtime.database.read() as connection:
        return properties.get(connection, properties.LANGUAGE) or ENGLISH


def _embedder(language: str) -> Embedder:
    if language == ENGLISH:
        return open_embedder(DEFAULT_EMBEDDER)
    from keepsay._models.embedder_encoder import EncoderEmbedder

    return EncoderEmbedder(TRAINED / "multilingual-embedder.npz")
