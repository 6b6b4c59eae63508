import unicodedata
from datetime import time

import pytest
from babel.dates import format_time

from keepsay._sources.chats.day_periods import LOCALES, hour_of
from tests.support.exports import NOON, clock, zipped

LRM = "\u200e"


def telegram(key, text, **fields):
    when = {"date": "2026-03-04T20:00:00", "date_unixtime": str(NOON + key)}
    return {"id": key, "type": "message", "from": "Bo", "text": text, **when, **fields}


def test_telegram_keeps_every_fragment_and_what_has_no_text(importing):
    link = {"type": "text_link", "text": "the map", "href": "https://example.org/m"}
    rich = {"blocks": [{"type": "paragraph", "text": {"text": [{"text": "Day "}, {"text": {"text": "one"}}]}}]}
    messages = [
        telegram(1, ["Ask ", {"type": "mention", "text": "@cy"}, " for ", link, "."]),
        telegram(2, "", poll={"question": "When?", "answers": [{"text": "May"}, {"text": "June"}]}),
        telegram(3, "", type="service", action="pin_message"),
        telegram(4, "", photo="photos/1.jpg"),
        telegram(5, "", place_name="Kaffebar", address="Storgata 1", **{"from": None}),
        telegram(6, None, rich_message=rich),
    ]
    found = importing("result.json", {"name": "Hike", "type": "private_group", "id": 7, "messages": messages})
    assert found.said == [
        ("Bo", "Ask @cy for the map (https://example.org/m)."),
        ("Bo", "When?\n- May\n- June"),
        ("unknown", "Kaffebar, Storgata 1"),
        ("Bo", "Day one"),
    ]
    assert {(each.session, each.source, clock(each)) for each in found.events} == {
        ("Hike", "telegram", "2026-03-04 11:00")
    }
    assert found.report.skipped == 2


def test_a_whole_telegram_account_keeps_its_chats_and_forwards_apart(importing):
    saved = {"type": "saved_messages", "id": 1, "messages": [telegram(1, "I am a pilot.", forwarded_from="Cy")]}
    left = {"name": "Choir", "type": "public_channel", "id": 2, "messages": [telegram(1, "We sing on Friday.")]}
    account = {"about": "", "personal_information": {"user_id": 1}, "contacts": {"list": [{"first_name": "Cy"}]}}
    found = importing("result.json", account | {"chats": {"list": [saved]}, "left_chats": {"list": [left]}}, me="Bo")
    assert [(each.session, each.type, each.speaker) for each in found.events] == [
        ("Saved Messages", "document", "Cy"),
        ("Choir", "message", "Bo"),
    ]


def test_telegrams_messages_are_known_without_their_chat(importing):
    message = {"id": 1, "type": "message", "date": "2019-05-01T10:00:00", "from": "Bo", "text": ["a ", {"text": "b"}]}
    assert importing("a.json", [message]).said == [("Bo", "a b")]


def meta(seconds, content, **fields):
    sender, content = (each.encode().decode("latin-1") for each in ("Åse Ødegård", content))
    return {"sender_name": sender, "timestamp_ms": (NOON + seconds) * 1000, "content": content, **fields}


def test_messenger_and_instagram_get_their_letters_and_order_back(importing):
    share = {"link": "https://example.org/p", "share_text": "I ran a marathon"}
    messages = [
        meta(6, "Åse sent an attachment.", share=share),
        meta(5, "Åse called you.", call_duration=30),
        meta(4, "Reacted 👍 to your message "),
        meta(3, "oops", is_unsent=True),
        meta(2, "Cy sent an attachment."),
        meta(1, "Voilà"),
        meta(0, "Привет 🎉"),
    ]
    thread = {"participants": [], "messages": messages, "title": "Blåtur".encode().decode("latin-1")}
    found = importing("inbox/", {"a_1/message_1.json": thread})
    assert found.texts == ["Привет 🎉", "Voilà", "Cy sent an attachment.", share["link"], share["share_text"]]
    assert {(each.speaker, each.session) for each in found.events[:-1]} == {("Åse Ødegård", "Blåtur")}
    assert (found.events[-1].type, found.report.skipped) == ("document", 3)
    assert importing("inbox/", {"a_1/message_1.json": thread}).report.imported == 0


def test_messengers_encrypted_chats_need_no_mending(importing):
    message = {"senderName": "Åse", "timestamp": NOON * 1000, "text": "Ses på kaia", "isUnsent": False}
    found = importing("Åse_3.json", {"participants": ["Åse"], "threadName": "Åse_3", "messages": [message]})
    assert (found.said, found.report.formats) == ([("Åse", "Ses på kaia")], {"messenger": 1})


def test_whatsapp_reads_each_languages_clock(importing):
    headers = {
        "14.03.26, 7:05 abends - ": "19:05",
        "14.03.26, 1:05 nachts - ": "01:05",
        "14.03.26, 11:05 nachts - ": "23:05",
        "14.03.26, 12:05 mittags - ": "12:05",
        "14.03.26, 12:05 vorm. - ": "00:05",
        "2026-03-14, 19 h 05 - ": "19:05",
        "[2026-03-14 19 h 05 min 09 s] ": "19:05",
        "14/3/26, 7:05 de la tarde - ": "19:05",
        "14/03/26, 7:05 da manhã - ": "07:05",
        "14/3/26, रात 9:05 - ": "21:05",
        "14.03.2026 ÖS 7:05 - ": "19:05",
        "2026/3/14 凌晨12:05 - ": "00:05",
        "١٤/٣/٢٠٢٦، ٧:٠٥ م - ": "19:05",
        "14.03.26 г., 19:05 ч. - ": "19:05",
        "[19:05, 14/03/2026] ": "19:05",
    }
    found = importing("chat.txt", "".join(f"{header}Ana: {n}\n" for n, header in enumerate(headers)))
    assert {each.text: clock(each) for each in found.events} == {
        str(n): f"2026-03-14 {at}" for n, at in enumerate(headers.values())
    }


@pytest.mark.parametrize("pattern", ["a", "B", "BBBB"])
def test_every_hour_reads_back_from_its_locales_words(pattern):
    written = ((locale, hour) for locale in LOCALES.split() for hour in range(24))
    words = ((locale, hour, format_time(time(hour, 5), pattern, locale=locale)) for locale, hour in written)
    assert [each for each in words if hour_of(each[1] % 12 or 12, each[2]) != each[1]] == []


def test_an_iphones_polls_and_captions_stay_in_any_language(importing):
    lines = [
        f"[14/3/26, 10:00:00] Bo: {LRM}ENCUESTA:\n¿Cuándo?\n{LRM}OPCIÓN: Lunes ({LRM}2 votos)",
        f"{LRM}[14/3/26, 10:01:00] Bo: La vista: el mar {LRM}imagen omitida",
        f"{LRM}[14/3/26, 10:02:00] Bo: {LRM}<adjunto: 00000012-PHOTO-2026-03-14.jpg>",
        f"[14/3/26, 10:03:00] Bo: Vale {LRM}<Se editó este mensaje.>",
        f"[14/3/26, 10:04:00] Bo: {LRM}Llamada perdida. {LRM}Toca para volver a llamar",
    ]
    assert importing("_chat.txt", "\r\n".join(lines)).texts == [
        "ENCUESTA:\n¿Cuándo?\nOPCIÓN: Lunes (2 votos)",
        "La vista: el mar",
        "Vale",
    ]


def test_androids_notices_go_and_words_like_them_stay(importing):
    notices = ["<Pominięto multimedia>", "<Без медиафайлов>", "Mensagem apagada", "Ce message a été supprimé."]
    said = ["<sigh>", "<3 you>", "Se eliminó este mensaje por error", "see plan.pdf (page two)", "a <credit card>"]
    lines = [*notices, "Plan.pdf (Datei angehängt)", *said, "Gut <Diese Nachricht wurde bearbeitet.>"]
    found = importing("chat.txt", "".join(f"14/3/26, 10:00 - Bo: {line}\n" for line in lines))
    assert (found.texts, found.report.skipped) == ([*said, "Gut"], 5)


def test_a_short_chat_under_a_title_is_a_chat(importing):
    found = importing("a.txt", "Our trip\nSaved in March\n\n14/3/26, 10:00 - Bo: Ready?\n14/3/26, 10:01 - Ana: Yes\n")
    assert found.said == [("Bo", "Ready?"), ("Ana", "Yes")]
    assert found.notes("skipped") == {"line above the first message of a chat": 2}


def test_a_note_that_quotes_a_chat_is_a_note(importing):
    found = importing("a.txt", "Bo was clear:\n14/3/26, 10:00 - Bo: No dogs.\nSo we need a kennel.\nAsk Cy.\n")
    assert (found.report.formats, found.notes("warning")) == ({"text": 1}, {})


def slack(second, **fields):
    return {"type": "message", "ts": f"{NOON + second}.000100", "text": "", **fields}


def test_slack_keeps_cards_and_nested_blocks(importing):
    item = [{"type": "text", "text": "Ask "}, {"type": "user", "user_id": "U1"}, {"type": "text", "text": " at "}]
    item += [{"type": "link", "url": "https://example.org", "text": "the desk"}]
    listed = {"type": "rich_text_list", "elements": [{"type": "rich_text_section", "elements": item}]}
    table = {"type": "table", "rows": [[{"type": "raw_text", "text": "eu"}, {"type": "raw_text", "text": "down"}]]}
    card = {"pretext": "Alert", "title": "Queue", "fields": [{"title": "Depth", "value": 90}], "fallback": "Unseen"}
    day = [
        slack(1, username="CI", text="Build failed", blocks=[{"type": "rich_text", "elements": [listed]}, table]),
        slack(2, username="CI", attachments=[card, {"blocks": [{"type": "header", "text": {"text": "Slow"}}]}]),
    ]
    found = importing("s/", {"users.json": [{"id": "U1", "name": "ana"}], "ops/2026-03-04.json": day})
    assert found.texts == [
        "Build failed\nAsk @ana at the desk (https://example.org)\neu | down",
        "Alert\nQueue\nDepth: 90\nSlow",
    ]


def test_a_message_shared_in_slack_is_not_the_sharers_words(importing):
    blocks = [{"message": {"blocks": [{"type": "rich_text", "elements": [{"text": "I am moving to Lima."}]}]}}]
    shared = {"is_share": True, "author_name": "Bo", "message_blocks": blocks}
    found = importing("s/", {"a/2026-03-04.json": [slack(1, user="U1", text="News!", attachments=[shared])]}, me="U1")
    assert [(each.type, each.speaker, each.text) for each in found.events] == [
        ("message", "U1", "News!"),
        ("document", "Bo", "I am moving to Lima."),
    ]


@pytest.mark.parametrize("channel", ["営業", unicodedata.normalize("NFD", "équipe")])
def test_utf8_names_in_an_archive_need_no_flag(importing, channel):
    stand_in = "Q" * len(channel.encode())
    archive = zipped({f"{stand_in}/2026-03-04.json": [slack(1, user="U1", text="Hi")]})
    found = importing("s.zip", archive.replace(stand_in.encode(), channel.encode()))
    assert found.events[0].session == "#" + unicodedata.normalize("NFC", channel)
