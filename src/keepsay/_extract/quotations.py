"""Turns the reader's findings into claims. A claim quotes its speaker, so it cannot garble what they said."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from keepsay._base.entries import Entry
from keepsay._extract.claims import OWNER, Batch, Claim, key_of
from keepsay._extract.contacts import contact_in
from keepsay._extract.last_value import Slot, slot_in
from keepsay._extract.prose import SPEAKER, Prose
from keepsay._extract.reading import Finding, Name, Reading
from keepsay._text.dates import find_dates
from keepsay._text.passages import sentences
from keepsay._text.secrets import PLACEHOLDER

MAX_CHARACTERS = 600
# A name that is a statement's subject stands this near its start: "My little sister Ines".
SUBJECT_WITHIN = 25

_TYPES = {"me": "fact", "like": "preference", "rule": "instruction", "fact": "fact", "event": "event", "plan": "plan"}


def quotations(entry: Entry, batch: Batch, prose: Prose, reading: Reading) -> Iterator[Claim]:
    for finding in _with_plain_facts(entry, prose.text, reading.findings):
        words = finding.span.of(prose.text)
        is_a_lead_in = words.endswith(":") and entry.type in ("message", "document")
        if len(words) > MAX_CHARACTERS or PLACEHOLDER.search(words) or is_a_lead_in:
            continue
        finding, slot = _with_slot(finding, words, entry)
        about = slot.subject if slot else _named_subject(prose.text, finding, reading.names)
        is_own_voice = finding.span.start < prose.own_until and not entry.from_pack
        speaker = entry.speaker or (batch.owner_name if batch.is_owners(entry) else "")
        if is_own_voice and speaker:
            yield _claim(entry, batch, finding, slot, about or speaker, f"{speaker}: {words}")
        elif about and batch.subject_of(about) != OWNER:
            yield _claim(entry, batch, finding._replace(sort="fact"), slot, about, words)


def _with_slot(finding: Finding, words: str, entry: Entry) -> tuple[Finding, Slot | None]:
    """The reader takes "Fiat was founded in Turin" for an event. Having no date, it is a fact about Fiat."""
    slot = slot_in(words) if finding.sort != "rule" else None
    if finding.sort not in ("event", "plan"):
        return finding, slot
    if slot and slot.describes_subject and not find_dates(words, entry.at):
        return finding._replace(sort="fact"), slot
    return finding, None


def _with_plain_facts(entry: Entry, text: str, findings: Sequence[Finding]) -> list[Finding]:
    """The reader passes over general knowledge, but a sentence that gives a named thing a value is kept all the same.

    In an explicit write, so is one that gives the speaker a value: it need not wait for the reader.
    """
    plain = []
    for span in sentences(text):
        slot = None if any(span.overlaps(each.span) for each in findings) else slot_in(span.of(text))
        if slot and (entry.type in ("write", "correction") or (slot.subject and text[span.end - 1] == ".")):
            plain.append(Finding(span, "fact" if slot.subject else "me", "", b""))
    return sorted([*findings, *plain])


def _named_subject(text: str, finding: Finding, names: Sequence[Name]) -> str:
    """Whom or what a statement is about, unless that is its speaker. A name before a comma is whom they address."""
    for name in names if finding.sort != "rule" else ():
        if finding.sort in ("me", "like") and (name.type != "person" or SPEAKER.search(finding.span.of(text))):
            continue
        is_addressed = not name.relation and text[name.span.end : name.span.end + 1] in (",", "!")
        is_first = name.span.start == finding.span.start
        is_near = finding.sort == "fact" and 0 <= name.span.start - finding.span.start <= SUBJECT_WITHIN
        if (is_first or is_near) and name.type != "place" and not is_addressed:
            return name.span.of(text)
    return ""


def _claim(entry: Entry, batch: Batch, finding: Finding, slot: Slot | None, about: str, text: str) -> Claim:
    subject = batch.subject_of(about)
    fields = {"name": about, "type": _TYPES[finding.sort]} | ({"area": finding.area} if finding.area else {})
    claim = Claim(kind="semantic", text=text, event_key=entry.key, span=finding.span, subject=subject, fields=fields)
    claim = _dated(replace(claim, matter=finding.matter), entry, finding)
    if finding.sort in ("event", "plan"):
        return replace(claim, kind="episodic", fields=fields | {"actor": about})
    if finding.sort != "rule" and (contact := contact_in(finding.span.of(entry.text))):
        fields |= {"type": contact.type, "caption": f"{about}'s {contact.type}", "sensitivity": "low"}
        return _filling(replace(claim, kind="vault", fields=fields), Slot(about, *contact, "unsure"))
    # What someone uses or builds in a project says nothing of who they are.
    is_about_a_project = (finding.sort, finding.area) == ("me", "software")
    if finding.sort != "fact" and subject == OWNER and not is_about_a_project:
        claim = replace(claim, kind="core", fields=fields | {"block": "persona" if finding.sort == "rule" else "human"})
    return _filling(claim, slot) if slot else claim


def _filling(claim: Claim, slot: Slot) -> Claim:
    keys = {"attribute": key_of(slot.attribute), "value": key_of(slot.value)}
    single_valued = "no" if claim.fields["type"] == "preference" else slot.single_valued
    return replace(claim, single_valued=single_valued, fields={**claim.fields, "value": slot.value}, **keys)  # type: ignore[arg-type]


def _dated(claim: Claim, entry: Entry, finding: Finding) -> Claim:
    """An episode takes its first date. A date that only the day of saying could tell is spelled out."""
    date = next((each for each in find_dates(finding.span.of(entry.text), entry.at) if not each.open_ended), None)
    if date is None:
        return claim
    text = f"{claim.text} ({date.label})" if date.relative else claim.text
    is_episode = finding.sort in ("event", "plan")
    return replace(claim, text=text, at=date.since, until=date.until) if is_episode else replace(claim, text=text)
