"""Email, as an mbox or a single .eml file: a message a mail, and a session a thread."""

import codecs
import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from email.utils import parsedate_to_datetime
from itertools import islice

from keepsay._base.entries import Draft, derived_id
from keepsay._base.errors import InputError
from keepsay._sources.files import HEAD_CHARACTERS, File
from keepsay._sources.mail.mailbox import SEPARATOR, Headers, parts, raw_mails
from keepsay._sources.mail.quotes import split
from keepsay._sources.mail.senders import Senders, sender_of
from keepsay._sources.mail.signatures import without_signature
from keepsay._sources.reading import Caveat, Item, Skipped, each
from keepsay._sources.times import moment

name = "email"

ENDINGS = (".eml", ".mbox")
SAMPLE_MAILS = 500
REMEMBERED_IDS = 100_000

_PREFIXES = re.compile(r"(?:(?:re|aw|sv|vs|antw|odp|res?|r|fwd?|wg|tr|rv|enc|vb|i|回复|转发) ?[:：] ?)*", re.IGNORECASE)
_FORWARD = re.compile(r"(?:fwd?|wg|tr|rv|enc|vb|i|转发) ?[:：]|[- ]*(?:begin )?forwarded message", re.IGNORECASE)
_NAMESAKE = "mail under your name was not taken for yours: if it is, undo this and import with --me ADDRESS too"


def recognises(file: File) -> bool:
    if not re.match(rb"\s*(?:From |[\w-]+:)", file.signature.removeprefix(codecs.BOM_UTF8)):
        return False
    start = file.start(HEAD_CHARACTERS).removeprefix(codecs.BOM_UTF8).lstrip()
    headers = Headers(start)
    # A memo in a text file can have From, To and Subject too.
    is_mail = file.suffix in ENDINGS or SEPARATOR.fullmatch(start.partition(b"\n")[0])
    signs = sum(each in headers for each in ("from", "date", "subject", "to"))
    return (signs > 0 and bool(is_mail)) or (signs > 1 and ("message-id" in headers or "mime-version" in headers))


def read(file: File) -> Iterator[Item]:
    senders = Senders(file.options.names, _sample(file))
    threads = file.folder.memo.setdefault("mail threads", OrderedDict())
    return each(raw_mails(file), lambda raw: _mail(raw, file, senders, threads), "mail")


def _sample(file: File) -> Iterator[Headers]:
    # From a copy, so that this second reading does not disturb the file's progress.
    yield from (Headers(raw) for raw in islice(raw_mails(replace(file)), SAMPLE_MAILS) if isinstance(raw, bytes))


def _mail(raw: bytes, file: File, senders: Senders, threads: OrderedDict[str, str]) -> Iterator[Item]:
    headers = Headers(raw)
    if not any(each in headers for each in ("from", "date", "subject", "message-id")):
        raise InputError("it has no mail headers: try --format text")
    if {"Spam", "Trash"}.intersection(map(str.strip, headers.text("x-gmail-labels").split(","))):
        yield Skipped("mail in spam or trash")
        return
    subject = headers.text("subject")
    topic = _PREFIXES.sub("", subject, count=1)
    found = parts(raw, file.options.encoding)
    own, others = split("\n\n".join(filter(None, found)), topic)
    said = without_signature(own, sender_of(headers).name)
    opens = topic == subject and "in-reply-to" not in headers and "references" not in headers
    # A mail that answers none can only have forwarded what stands under a banner.
    is_forward = _FORWARD.match(subject) or _FORWARD.match(others) or (opens and others.startswith("--"))
    forwarded = others if is_forward else ""
    speaker, is_namesake = senders.speaker(headers)
    at = _time(headers, file.zone)
    yield from _left_out(
        subject, attachments=found.count(None), quote=others != forwarded, signature=said != own.strip()
    )
    if is_namesake:
        yield Caveat(_NAMESAKE, speaker)
    if not at:
        yield Caveat("message without a time, dated at the import", subject)
    if "\ufffd" in said:
        yield Caveat("mail with characters that are not in its encoding: if it names none, pass --encoding", subject)

    # With the sender, so that nobody's mail can replace another's by taking its id.
    ref = derived_id(sender_of(headers).address, headers.raw("message-id") or (headers.raw("date"), subject, said))
    text = f"{subject}\n\n{said}".strip() if opens else said
    session = _thread(headers, ref, topic, threads, opens=opens)
    metadata = {"conversation": topic, "from": sender_of(headers).address}
    mail = Draft(text=text, speaker=speaker, at=at, session=session, source=name, ref=ref, metadata=metadata)
    if text:
        yield mail
    if forwarded:
        yield replace(mail, text=forwarded, type="document", speaker=None, ref=f"{ref}/forwarded")
    if not text and not forwarded:
        yield Skipped("message without text", subject)


def _left_out(subject: str, *, attachments: int, quote: bool, signature: bool) -> Iterator[Skipped]:
    counts = {"attached file": attachments, "quoted text of a mail": quote, "signature of a mail": signature}
    return (Skipped(reason, subject, int(count)) for reason, count in counts.items() if count)


def _time(headers: Headers, zone: tzinfo) -> datetime | None:
    for written in (headers.raw("date"), headers.raw("received").rpartition(";")[2]):
        with suppress(ValueError, OverflowError):
            # "-0000" is UTC with the sender's zone withheld, which the parser gives as no zone at all.
            written = parsedate_to_datetime(written.replace(" -0000", " +0000")).isoformat()
        if at := moment(written, zone):
            return at
    return None


def _thread(headers: Headers, ref: str, topic: str, threads: OrderedDict[str, str], *, opens: bool) -> str:
    """The id of the thread's first mail. Some programs name only a mail's parent, or nothing, so ids are remembered."""
    earlier = re.findall(r"<([^<>]{1,300})>", f"{headers.raw('references')} {headers.raw('in-reply-to')}")
    ids = [*earlier, headers.raw("message-id").strip("<>")[:300] or ref]
    by_topic = f"about {topic[:100]}"
    asked = ids if opens or earlier else [*ids, by_topic]
    thread = headers.raw("x-gm-thrid")[:300] or next((threads[id] for id in asked if id in threads), ids[0])
    threads.update(dict.fromkeys([*ids, by_topic], thread))
    while len(threads) > REMEMBERED_IDS:
        threads.popitem(last=False)
    return thread
