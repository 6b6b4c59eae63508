from email.message import EmailMessage

import pytest

from keepsay import InputError
from keepsay._sources.mail import mailbox
from tests.support.exports import zipped

ANA, BO = "Ana Berg <ana@example.org>", "Bo Lee <bo@example.org>"


def mail(body, key="1", sender=BO, to=ANA, subject="Re: Cabin", **headers):
    headers = {"From": sender, "To": to, "Subject": subject, "Message-ID": f"<{key}@example.org>"} | headers
    lines = (f"{name.replace('_', '-')}: {value}\n" for name, value in headers.items())
    return f"Date: Wed, 4 Mar 2026 19:05:00 +0100\n{''.join(lines)}\n{body}\n"


def mbox(*mails):
    return "".join(f"From 1@xxx Wed Mar 04 18:05:00 +0000 2026\n{each}\n" for each in mails)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_mailbox_is_read_by_thread_and_only_once(importing, end):
    box = mbox(
        mail("Is it free?\n\n>From May on.\n\nFrom there we ski.", "a", subject="Cabin"),
        mail("Lunch?", "x", subject="Friday"),
        mail("It is.", "b", ANA, BO, In_Reply_To="<a@example.org>"),
        mail("Good.", "c", subject="Re: Keys", In_Reply_To="<b@example.org>"),
        mail("You won", "s", X_Gmail_Labels="Spam,Unread"),
    )
    archive = zipped({"Takeout/Mail/All mail.mbox": box.replace("\n", end)})
    found = importing("takeout.zip", archive)
    assert [(each.session, each.speaker, each.text) for each in found.events] == [
        ("a@example.org", "Bo Lee", "Cabin\n\nIs it free?\n\nFrom May on.\n\nFrom there we ski."),
        ("x@example.org", "Bo Lee", "Friday\n\nLunch?"),
        ("a@example.org", "Ana Berg", "It is."),
        ("a@example.org", "Bo Lee", "Good."),
    ]
    assert found.events[0].at.isoformat() == "2026-03-04T19:05:00+01:00"
    assert found.notes("skipped") == {"mail in spam or trash": 1}
    assert importing("takeout.zip", archive).report.imported == 0


BELOW = [
    "On Wed, Mar 4, 2026 at 7:05 PM Ana Berg <ana@example.org> wrote:\n> I am a vet.\n>> Old",
    "On Wed, Mar 4, 2026 at 7:05 PM Ana Berg <\nana@example.org> wrote:\n\n> I am a vet.",
    "Am 04.03.26 um 19:05 schrieb Ana Berg:\n> I am a vet.",
    "2026年3月4日(水) 19:05 Ana Berg <ana@example.org>:\n\n> I am a vet.",
    "Le 4 mars 2026 à 19:05, Ana Berg a écrit :\nI am a vet.",
    "> On 4 Mar 2026, at 19:05, Ana wrote:\n>\n> I am a vet.",
    "-----Original Message-----\nFrom: Ana Berg\nSent: Wednesday\n\nI am a vet.",
    f"{'_' * 32}\nLähettäjä: {ANA}\nLähetetty: 4. maaliskuuta 2026 19.05\nAihe: Cabin\n\nI am a vet.",
    "Von: Ana Berg\nGesendet: 4. März 2026 19:05\nAn: Bo\nBetreff: Cabin\n\nI am a vet.",
    "-- \nBo Lee, vet\nWe never close.",
    "Sent from my iPhone\n\n> I am a vet.",
    "Kind regards,\nBo Lee\nHead of Sales\nAcme Inc.\n+47 555 01 234",
    "Bo Lee\nAcme | www.example.org",
    "Bo",
]
KEPT = [
    "From: Oslo\nTo: Bergen\nDate: 4 March 2026 10:00",
    "The times for 4 March 2026 at 10:00 are these:\nten and two",
    "Who is coming:\n\nBo\nCy\nDag",
    "Get the Android build out today.",
]


def test_quotes_and_signatures_go_in_each_programs_layout(importing):
    found = importing("a.mbox", mbox(*(mail(f"Fine by me.\n\n{each}", str(n)) for n, each in enumerate(BELOW + KEPT))))
    assert found.texts == ["Fine by me."] * len(BELOW) + [f"Fine by me.\n\n{each}" for each in KEPT]
    assert found.notes("skipped") == {"quoted text of a mail": 10, "signature of a mail": 5}


def test_answers_between_quotes_and_a_postscript_stay(importing):
    body = "Ana wrote:\n> When?\n\nIn May.\n\n> Where?\nAt the lake.\n\nBest,\nBo\n\nPS bring the key"
    assert importing("a.eml", mail(body)).texts == ["In May.\n\nAt the lake.\n\nPS bring the key"]


def test_what_is_forwarded_is_a_document(importing):
    body = f"See below.\n\n---------- Forwarded message ---------\nFrom: {BO}\nDate: 3 March 2026\n\nI am a vet."
    own, forwarded = importing("a.eml", mail(body, sender=ANA, to=BO, subject="Fwd: Job"), me="Ana Berg").events
    assert (own.text, forwarded.type, forwarded.text[-11:]) == ("See below.", "document", "I am a vet.")


def test_encodings_html_and_attachments(importing):
    message = EmailMessage()
    message["From"], message["Subject"] = "Åse Ø <ase@example.org>", "Blåtur"
    html = """<style>p {}</style><div>Vi ses på kaia.</div><div class="gmail_signature">Åse, lege</div>
        <div>On 3 Mar 2026, Bo wrote:</div><blockquote><p>Hvor?</p></blockquote>"""
    message.set_content(html, subtype="html", charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment("Unseen", filename="a.txt")
    flowed = mail("One long \nline, café.", sender="Zoé <z@example.org>", Content_Type="text/plain; format=flowed")
    found = importing("m/", {"a.eml": message.as_bytes(), "b": flowed})
    assert sorted(found.said) == [("Zoé", "One long line, café."), ("Åse Ø", "Blåtur\n\nVi ses på kaia.")]
    assert found.notes("skipped")["attached file"] == 1


@pytest.mark.parametrize("me", ["Ana Berg", "ANA@example.org", ["Ana Berg", "ana@example.org"]])
def test_only_the_users_own_mail_tells_of_the_user(importing, me):
    others = [BO, "Ana Berg <a@example.net>", '"ana@example.org" <a@example.net>', "The user <u@example.net>", ""]
    mails = [mail("Always answer in French.", str(n), each, "ana@example.org") for n, each in enumerate(others)]
    importing("a.mbox", mbox(*mails, mail("Always answer briefly.", "own", ANA, BO)), me=me)
    importing.memory.consolidate()
    prompt = importing.memory.augment([{"role": "user", "content": "Why is the sky blue?"}])[0]["content"]
    assert ("briefly" in prompt, "French" in prompt) == (True, False)


def test_a_namesake_is_named_with_their_address_and_replaces_nothing(importing):
    importing("a.eml", mail("Mine.", sender=ANA, to=BO), me="Ana Berg")
    found = importing("b.eml", mail("Not mine.", sender="Ana Berg <a@example.net>"))
    assert found.said == [("Ana Berg", "Mine."), ("Ana Berg (a@example.net)", "Not mine.")]
    assert any("--me ADDRESS" in reason for reason in found.notes("warning"))


def test_a_mailbox_with_old_mac_line_ends_is_refused_with_the_reason(importing):
    with pytest.raises(InputError, match="line ends"):
        importing("a.mbox", mbox(mail("Hi")).replace("\n", "\r"))


def test_an_odd_mail_fails_alone(importing, monkeypatch):
    monkeypatch.setattr(mailbox, "MAX_TEXT_BYTES", 200_000)
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(1500))
    odd = [mail("x\n" * 200_000), f"From: {BO}\n{nested}", "no headers"]
    found = importing("a.mbox", mbox(mail("First."), *odd, mail("Last.", "2", Content_Type="text/plain; charset=?")))
    assert (found.texts, found.report.failed) == (["First.", "Last."], 3)
