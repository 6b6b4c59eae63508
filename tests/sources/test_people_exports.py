import pytest

from keepsay import InputError
from tests.support.exports import NOON, write
from tests.support.imported import clock, imported


@pytest.fixture
def saved(file_memory, tmp_path):
    return lambda content, name="chat.txt", **options: imported(file_memory, tmp_path / name, content, **options)


@pytest.mark.parametrize(
    "header",
    [
        "3/14/26, 7:05 PM - ",
        "3/14/26, 7:05\u202fPM - ",
        "14/03/2026, 7:05\u2009pm - ",
        "14/3/2026 7:05 p.\u00a0m. - ",
        "2026-03-14, 7:05 p.m. - ",
        "[14/03/2026, 7:05:09 PM] ",
        "\ufeff[\ufeff14.03.26, 19:05:09] ",
        "\u200e[2026/3/14 19:05:09] ",
        "2026/3/14 下午7:05 - ",
        "2026. 3. 14. 오후 7:05 - ",
        "14.3.2026 klo 19.05 - ",
        "14-03-2026 19:05 - ",
    ],
)
def test_whatsapp_in_each_locale(saved, header):
    event = saved(f"{header}Ana: see: this\r\nand this\r\n").only
    assert (event.speaker, event.text, clock(event)) == ("Ana", "see: this\nand this", "2026-03-14 19:05")


def test_whatsapp_reads_the_hours_around_twelve(saved):
    found = saved("3/14/26, 12:05 AM - Ana: late\n3/14/26, 12:05 PM - Ana: lunch").events
    assert [clock(each) for each in found] == ["2026-03-14 00:05", "2026-03-14 12:05"]


def test_one_late_date_settles_the_order_for_the_whole_file(saved):
    found = saved("3/4/26, 10:00 - Ana: a\n3/20/26, 10:00 - Ana: b", date_order="dmy").events
    assert clock(found[0]) == "2026-03-04 10:00"


@pytest.mark.parametrize(
    ("name", "content"), [("c.txt", "3/4/26, 10:00 - Ana: a"), ("c.csv", "date,text\n3/4/26 10:00,a")]
)
def test_an_ambiguous_order_is_never_guessed(saved, name, content):
    with pytest.raises(InputError, match=r"3/4/26 is ambiguous.*--date-order"):
        saved(content, name)
    assert clock(saved(content, name, date_order="dmy").events[0]) == "2026-04-03 10:00"
    assert clock(saved(content, name, date_order="mdy").events[0]) == "2026-03-04 10:00"


def test_whatsapp_skips_notices_and_placeholders(saved):
    android = [
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        'Bo changed the subject to "Trip: Oslo"',
        "Bo hat die Gruppe „Reise: Oslo“ erstellt",
        "Bo: <Media omitted>",
        "Bo: <Medien ausgeschlossen>",
        "Bo: This message was deleted",
        "Bo: IMG-20260314-WA0001.jpg (file attached)\nThe view",
        'Bo "Bear" Lee: <3 <This message was edited>',
    ]
    iphone = ["Trip: \u200eBo hat dich hinzugefügt", "Bo: \u200eBild weggelassen", "\u202a+47 555 01\u202c: hei"]
    assert saved("\n".join(f"14/03/26, 10:00 - {line}" for line in android)).texts == ["The view", "<3"]
    [event] = saved("\n".join(f"[14.03.26, 10:00:00] {line}" for line in iphone)).events
    assert (event.speaker, event.text) == ("+47 555 01", "hei")


def test_an_impossible_date_fails_alone(saved):
    result = saved("31/02/26, 10:00 - Ana: a\n14/03/26, 10:00 - Ana: b")
    assert (result.failures, result.texts) == ([("not a real date and time", "line 1")], ["b"])


def test_slack_joins_threads_across_days_and_applies_changes(file_memory, tmp_path):
    def message(seconds, text, **fields):
        return {"type": "message", "user": "U1", "ts": f"{NOON + seconds}.000100", "text": text, **fields}

    parent = f"{NOON}.000100"
    users = [{"id": "U1", "name": "ana", "real_name": "Ana Berg"}, {"id": "U2", "name": "bo", "real_name": "Bo Lee"}]
    blocks = [{"type": "rich_text_section", "elements": [{"text": "Build "}, {"text": "passed"}]}]
    write(tmp_path / "slack/users.json", users)
    write(tmp_path / "slack/channels.json", [{"id": "C1", "name": "trip"}])
    first = [
        message(0, "<@U2> in <#C1>: &lt;a&gt; &amp;lt; <https://x.test/f?t=xoxe-1-abc|plan>", thread_ts=parent),
        message(1, "joined", subtype="channel_join"),
        message(2, "Tusday"),
        message(3, "oops"),
        message(4, "bad", ts="soon"),
        message(5, "", user=None, subtype="bot_message", username="CI", blocks=blocks),
    ]
    second = [
        message(86_400, "Yes", user="U2", thread_ts=parent, subtype="thread_broadcast"),
        message(86_401, "", subtype="message_changed", message=message(2, "Tuesday")),
        message(86_402, "", subtype="message_deleted", deleted_ts=f"{NOON + 3}.000100"),
    ]
    write(tmp_path / "slack/trip/2026-03-04.json", first)
    write(tmp_path / "slack/trip/2026-03-05.json", second)
    result = imported(file_memory, tmp_path / "slack", me="bo")
    assert [(each.speaker, each.session, each.text) for each in result.events] == [
        ("Ana Berg", f"#trip/{parent}", "@bo in #trip: <a> &lt; plan (https://x.test/f)"),
        ("Ana Berg", "#trip", "Tuesday"),
        ("CI", "#trip", "Build passed"),
        ("bo", f"#trip/{parent}", "Yes"),
    ]
    assert result.events[0].ref == f"C1/{parent}"
    assert ('its "ts" is not a time', "message 5") in result.failures


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.json", [{"text": "Hi, café", "speaker": "Ana", "at": "2026-03-14T18:05:00Z"}]),
        ("m.json", {"name": "Chat", "messages": [{"text": "Hi, café", "from": "Ana", "date": "2026-03-14T19:05"}]}),
        (
            "m.json",
            [{"id": 1, "created_at": 1773511500000, "messages": [{"content": "Hi, café", "author": {"name": "Ana"}}]}],
        ),
        ("m.txt", '\ufeff{"Text": "Hi, café", "Sender": " Ana ", "Timestamp": 1773511500}\r\n'),
        ("m.csv", 'time,speaker,text\n2026-03-14 19:05,Ana,"Hi, café"\n,,\n'),
        ("m.CSV", "sep=;\rMy chats\r\rText ;Sent At;From;\rHi, café;14.03.2026 19:05;Ana;\r"),
        ("m.tsv", "Date\tTime\tName\tMessage\n3/14/2026\t7:05 PM\tAna\tHi, café"),
        ("m.csv", 'date, speaker, text\n14 Mar 2026 19:05, Ana, "Hi, café"'),
        ("m.jsonl", '```\n// mine\n{"text": "Hi, café", "user": "Ana", "ts": "1773511500.5"},\n```'),
        ("m.csv", '```csv\nat,from,body\n2026/03/14 19:05,Ana,"Hi, café"\n```'),
        ("m.csv", "date;speaker;text\n46095,795139;Ana;Hi, café"),
    ],
)
def test_messages_as_programs_and_spreadsheets_save_them(saved, name, content):
    event = saved(content, name).only
    assert (event.speaker, event.text, clock(event)) == ("Ana", "Hi, café", "2026-03-14 19:05")


def test_chat_completion_messages_keep_their_roles(saved):
    said = [("system", "Be brief"), ("user", [{"type": "text", "text": "Hi"}]), ("Assistant", "Hello"), ("tool", "42")]
    found = saved([{"role": role, "content": content} for role, content in said], "m.json").events
    assert [(each.role, each.speaker, each.text) for each in found] == [
        ("user", None, "Hi"),
        ("assistant", None, "Hello"),
    ]


@pytest.mark.parametrize("time", ["soon", "19:05", "March", "12", "2026-13-01", "2026-02-30 7:05 PM"])
def test_a_time_is_never_made_up(saved, time):
    result = saved(f"time,text\n{time},a\n2026-03-14,b", "m.csv")
    assert ([where for _, where in result.failures], result.texts) == (["row 1"], ["b"])


def test_a_row_is_not_cut_short_at_an_unquoted_separator(saved):
    result = saved("speaker,text\nAna,yes, but no", "m.csv")
    [note] = result.notes
    assert "quote texts" in note.reason
    assert result.events == []


def test_a_blank_speaker_is_the_owner_but_a_deleted_account_is_not(saved):
    found = saved([{"speaker": None, "text": "a"}, {"from": None, "text": "b"}], "m.json").events
    assert [each.speaker for each in found] == [None, "unknown"]
