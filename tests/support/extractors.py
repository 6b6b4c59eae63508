"""Extractors that cut a message quite unlike the built-in one."""

from keepsay._extract.claims import Claim
from keepsay._text.passages import Span, sentences


class Quoting:
    """Quotes runs of whole sentences, with no slots. It passes over those that have the word `blind_to`."""

    def __init__(self, width=1, blind_to=None):
        self.version, self.width, self.blind_to = f"quoting {width} {blind_to}", width, blind_to

    def extract(self, batch):
        return [
            Claim(kind=self.kind(span.of(entry.text)), text=span.of(entry.text), event_key=entry.key, span=span)
            for entry in batch.entries
            for span in self.spans(entry.text)
            if not (self.blind_to and self.blind_to in span.of(entry.text))
        ]

    def kind(self, text):
        return "core" if "I" in text.split() else "semantic"

    def spans(self, text):
        said = sentences(text)
        runs = (said[first : first + self.width] for first in range(0, len(said), self.width))
        return [Span(run[0].start, run[-1].end) for run in runs]


def use(memory, extractor):
    memory._user_store.runtime.extractor = extractor
    return memory
