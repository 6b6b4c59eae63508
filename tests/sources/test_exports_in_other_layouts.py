import pytest

from tests.sources.test_email import ANA, mail, mbox
from tests.sources.test_notes_and_captions import captions
from tests.support.exports import NOON, clock


def telegram(*texts):
    common = {"type": "message", "date": "2026-03-04T19:05:00", "date_unixtime": str(NOON), "from": "Bo"}
    return {"name": "Boats", "id": 7, "messages": [{"id": n, "text": text, **common} for n, text in enumerate(texts)]}


def messenger(*texts, **fields):
    said = ({"content": text.encode().decode("latin-1"), **fields} for text in texts)
    messages = [{"sender_name": "Bo Lee", "timestamp_ms": NOON * 1000 + n, **each} for n, each in enumerate(said)]
    return {"messages": messages, "title": "Boats"}


@pytest.mark.parametrize(
    ("export", "misread"), [(telegram, ["Smør ", {"type": "bold", "text": "og ost"}]), (messenger, "Smør og ost")]
)
def test_a_chat_once_read_as_plain_json_is_mended_and_not_doubled(importing, export, misread):
    before = importing("a.json", export("Hei", "Secret", misread), format="json")
    importing.memory.forget(id=before.events[1].id)
    found = importing("b.json", export("Hei", "Secret", misread, "Ny"))
    assert sorted(found.texts) == ["Hei", "Ny", "Smør og ost"]
    assert importing("b.json", export("Hei", "Secret", misread, "Ny")).report.imported == 0
    importing.memory.undo_import(importing.memory.imports()[0].id)
    assert [each.text for each in importing.memory.events().items] == before.texts[::2]


def test_messengers_words_for_an_attachment_go_in_any_language(importing):
    export = messenger("Bo hat einen Anhang gesendet.", "Schau dir das an.", share={"link": "https://a.test"})
    assert importing("a.json", export).texts == ["https://a.test", "Schau dir das an.\nhttps://a.test"]


def test_whatsapp_notices_are_known_in_any_wording_of_their_words(importing):
    notices = """Det här meddelandet raderades|You deleted this message as admin|Se ha eliminado este mensaje.
        This message was deleted by admin Bo Lee|Essa mensagem foi excluída|Usunąłeś(-aś) tę wiadomość|这条消息已被删除
        Ezt az üzenetet törölték|Verpasster Gruppenvideoanruf|Bu mesajı sildiniz|Αυτό το μήνυμα διαγράφηκε"""
    notices = [each.strip() for each in notices.replace("\n", "|").split("|")]
    speech = ["I deleted this message", "You deleted this message?", "Eliminé este mensaje", "This was deleted"]
    speech += ["This message was deleted by admin for no reason", "Missed your call"]
    assert importing("a.txt", "".join(f"14/03/26, 19:05 - Bo: {each}\n" for each in notices + speech)).texts == speech


@pytest.mark.parametrize("header", ["[14/3/2569 BE, 19:05:00] ", "14/3/69 19:05 น. - ", "14/3/26, शाम 7:05 बजे - "])
def test_whatsapp_in_thai_and_hindi(importing, header):
    assert clock(importing("a.txt", f"{header}Bo: hi").events[0]) == "2026-03-14 19:05"


def test_an_iphones_places_and_events_are_kept(importing):
    said = ["\u200eOrt: https://maps.test/?q=1,2", "\u200eEVENT: Grillen\n\u200eOrt: Park", "\u200eAnruf: 3 Min."]
    found = importing("_chat.txt", "".join(f"[14.03.26, 19:05:00] Bo: {each}\n" for each in said))
    assert found.texts == ["Ort: https://maps.test/?q=1,2", "EVENT: Grillen\nOrt: Park"]


def test_slack_keeps_a_cards_footer_and_inner_cards_and_explains_its_lists(importing):
    card = {"title": "Deployed", "attachments": [{"text": "to staging"}], "footer": "build 12"}
    day = [{"type": "message", "ts": f"{NOON}.1", "attachments": [card]}]
    found = importing("slack/", {"channels.json": [{"id": "C1", "name": "ops"}], "ops/2026-03-04.json": day})
    assert found.texts == ["Deployed\nto staging\nbuild 12"]
    assert ["list of people or channels" in reason for reason in found.notes("skipped")] == [True]


@pytest.mark.parametrize(
    "top", ["todo: call mum", "date: some Friday\nidea: boats", "Description: the roof leaks again"]
)
def test_a_jotting_between_rules_is_no_front_matter(importing, top):
    assert importing("a.md", f"---\n{top}\n---\nAsk Bo.").texts == [f"{top}\n\nAsk Bo."]


def test_a_stray_comment_mark_is_not_closed_inside_code(importing):
    note = "Up 5%% this year.\n\n```\n%%time\n```"
    assert importing("a.md", note).texts == [note]


def test_live_captions_that_grow_word_by_word_give_each_word_once(importing):
    cues = ["the", "the tide", "the tide turns\nat", "the tide turns\nat six\nso", "at six\nso hurry.", "so hurry.\nGo"]
    assert importing("a.vtt", captions(*cues)).texts == ["the tide turns at six so hurry. Go"]


@pytest.mark.parametrize("cue", ["- <v Ana>Tea?</v>\n- <v Bo>No.</v>", "[Ana]: Tea?\n[Bo]: No.", "Ana：Tea?\nBo：No."])
def test_two_voices_in_a_cue_however_they_are_marked(importing, cue):
    assert importing("a.vtt", captions(cue)).said == [("Ana", "Tea?"), ("Bo", "No.")]


@pytest.mark.parametrize(
    ("turn", "is_chat"),
    [
        ("19:05\t{who}\thello\n", True),
        ("[3/14/2026 7:05 PM] {who}\nhello\n\n", True),
        ("[{who}] [오후 7:05] hello\n", True),
        ("2026년 3월 14일 오후 7:05, {who} : hello\n", True),
        ("## {role}\n\n" + "A long answer.\n" * 9, True),
        ("2026-03-14 19:05:01 {level}: started\n", False),
    ],
)
def test_other_apps_chats_are_noticed(importing, turn, is_chat):
    turns = [turn.format(who="Ana", role="User", level="INFO"), turn.format(who="Bo", role="Assistant", level="ERROR")]
    warnings = importing("a.md", "".join(turns * 2)).notes("warning")
    assert any("looks like a chat" in reason for reason in warnings) == is_chat


def test_a_phones_signature_goes_and_words_like_it_stay(importing):
    gone = ["Wysłane z iPhone'a", "iPhoneから送信", "发自我的iPhone", "Obtenir Outlook pour iOS", "--\nBo\nAcme"]
    kept = ["Sent you the Android build", "--\n\nOn another matter, the key is under the mat."]
    found = importing("a.mbox", mbox(*(mail(f"Yes.\n\n{each}", str(n)) for n, each in enumerate(gone + kept))))
    assert found.texts == ["Yes."] * len(gone) + [f"Yes.\n\n{each}" for each in kept]


@pytest.mark.parametrize("label", ['class="yahoo_quoted"', 'id="divRplyFwdMsg"', 'class="protonmail_signature_block"'])
def test_html_mail_that_marks_its_quote_or_signature_by_a_name(importing, label):
    body = f"<div>Yes.</div><div {label}><div>Bo:</div><div>I am a vet.</div></div>"
    assert importing("a.eml", mail(body, sender=ANA, Content_Type="text/html")).texts == ["Yes."]


@pytest.mark.parametrize(("named", "real", "text"), [("iso-8859-1", "cp1252", "It’s 5 €"), ("gb2312", "gbk", "朱镕")])
def test_mail_in_the_windows_form_of_its_charset(importing, named, real, text):
    assert importing("a.eml", mail(text, Content_Type=f"text/plain; charset={named}").encode(real)).texts == [text]


def test_unmarked_quotes_and_titled_signatures_go(importing):
    gone = [
        "From: Ana Berg\nSent: 3 March 2026 10:00\nTo: Bo\nSubject: Another matter\n\nI am a vet.",
        "-----Ursprüngliche Nachricht-----\nVon: Ana\nGesendet: Dienstag\nBetreff: Hütte\n\nI am a vet.",
        "---- On Tue, 03 Mar 2026 10:00:00 +0100 Ana <ana@example.org> wrote ----\n\nI am a vet.",
        "Best\nBo Lee\u00a0|\u00a0Sales\nAcme",
        "Dr. Bo Lee, PhD\nAcme\n+47 555 01 234",
        "__________\nBo Lee\nAcme",
        "Mvh\nBo Lee",
    ]
    kept = [
        "Bo Lee, that is me",
        "Bo, remember the key.",
        "Tuesday is best\nBo",
        "From: Oslo\nTo: Bergen\nSent: by train",
    ]
    found = importing("a.mbox", mbox(*(mail(f"Yes.\n\n{each}", str(n)) for n, each in enumerate(gone + kept))))
    assert found.texts == ["Yes."] * len(gone) + [f"Yes.\n\n{each}" for each in kept]


def test_a_forward_under_a_new_subject_is_kept_as_a_document(importing):
    body = f"Look.\n\n----- Weitergeleitete Nachricht -----\nVon: {ANA}\nDatum: 3.3.2026\nAn: Bo\n\nI am a vet."
    own, forwarded = importing("a.eml", mail(body, subject="Job")).events
    assert (own.text, forwarded.type, forwarded.text[-11:]) == ("Job\n\nLook.", "document", "I am a vet.")


def test_a_whatsapp_line_with_an_unknown_day_period_is_reported(importing):
    found = importing("a.txt", "14.03.26, 7:05 abends - Ana: a\n14.03.26, 9:05 spätabends - Bo: b")
    assert any("time that cannot be read" in reason for reason in found.notes("warning"))


@pytest.mark.parametrize("name", ["boats.md", "2026-03-04.md"])
def test_a_notes_links_become_entities(importing, name):
    importing(name, "- rowed with [[Odile Marsh|her]] %%and [[Cy Wu]]%%")
    importing.memory.consolidate()
    names = {each.name for each in importing.memory.graph.entities()}
    assert ("Odile Marsh" in names, "Cy Wu" in names) == (True, False)
