"""The trained listener: whether a chat message tells something, asks something, or asks to forget something."""

from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from keepsay._text.passages import sentences

if TYPE_CHECKING:
    from keepsay._models.encoder import Encoded, Encoder

Intent = Literal["tell", "ask", "forget"]
INTENTS: tuple[Intent, ...] = get_args(Intent)

FORGET_ODDS = 0.7
ASK_ODDS = 0.6
# A longer message is more than a request to forget, whatever it holds, so it must be stored.
MAX_REQUEST_CHARACTERS = 240
LAST_SENTENCES = 3
SENTENCE_CHARACTERS = 400


class Heard(NamedTuple):
    """`subject` holds the words that say what to forget. It is empty if they only point, as in "Forget that"."""

    intent: Intent
    subject: str = ""


def listen(encoder: "Encoder", message: str) -> Heard:
    """Each of the last sentences is heard alone, since a request often follows a statement."""
    said = [span.of(message)[:SENTENCE_CHARACTERS] for span in sentences(message)][-LAST_SENTENCES:]
    encoded = encoder.encode(said)
    odds = [dict(zip(INTENTS, encoder.odds("intent", each.states.mean(axis=0)), strict=True)) for each in encoded]
    requests = [place for place, each in enumerate(odds) if each["forget"] >= FORGET_ODDS]
    if requests and len(message) <= MAX_REQUEST_CHARACTERS:
        subject = " ".join(_subject(encoder, said[place], encoded[place]) for place in requests).strip()
        return Heard("forget", subject or " ".join(said[: requests[0]]))
    return Heard("ask" if any(each["ask"] >= ASK_ODDS for each in odds) else "tell")


def _subject(encoder: "Encoder", sentence: str, tokens: "Encoded") -> str:
    is_inside = encoder.odds("subject", tokens.states).argmax(axis=1) == 1
    spans = tokens.offsets[is_inside & (tokens.offsets[:, 1] > tokens.offsets[:, 0])]
    return sentence[spans[0, 0] : spans[-1, 1]].strip() if len(spans) else ""
