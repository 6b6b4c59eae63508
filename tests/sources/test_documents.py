import os
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay import InputError
from keepsay._sources.documents.parts import pack
from tests.support.exports import pdf, write
from tests.support.imported import clock, imported


@pytest.fixture
def saved(file_memory, tmp_path):
    return lambda name, content, **options: imported(file_memory, tmp_path / name, content, **options)


JOURNAL = """\
---
tags: [life]
---
# 2024-02-29
- dentist tomorrow
  - bring the card

## Work
A long day.

```sh
# not a heading
```
"""


@pytest.mark.parametrize("content", [JOURNAL, "\ufeff" + JOURNAL.replace("\n", " \r\n"), JOURNAL.replace("\n", "\r")])
def test_a_daily_log_is_the_users_words_on_its_day(saved, content):
    found = saved("2024-02-29-leap.md", content).events
    assert [each.text for each in found] == [
        "dentist tomorrow\n  - bring the card",
        "Work\nA long day.",
        "Work\n```sh\n# not a heading\n```",
    ]
    assert {(each.type, each.speaker, clock(each)) for each in found} == {("message", None, "2024-02-29 00:00")}


def test_a_journal_is_dated_by_its_name_or_its_headings(saved):
    assert clock(saved("2024-02-29-1430.md", "# 2024-02-29\nLunch").events[0]) == "2024-02-29 14:30"
    found = saved("diary.md", "## 2024-03-01\n- ran\n## 2024-03-02\n- ran", format="journal").events
    assert [(each.text, clock(each)) for each in found] == [("ran", "2024-03-01 00:00"), ("ran", "2024-03-02 00:00")]


def test_an_undated_journal_is_dated_by_its_import_and_not_by_its_file(file_memory, tmp_path):
    path, started = write(tmp_path / "MEMORY.md", "- I am a vet"), datetime.now(UTC).replace(microsecond=0)
    os.utime(path, (1e9, 1e9))
    assert imported(file_memory, path).events[0].at >= started


def test_other_markdown_is_a_document_by_section(saved):
    text = "---\ndate: 2025-05-01\n---\n# Bread\nI bake.\n## Dough\n- flour\n- water\n## Rest it\n\n## Oven\nHot."
    found = saved("a.md", text).events
    assert [each.text for each in found] == [
        "Bread\nI bake.",
        "Bread > Dough\n- flour\n- water",
        "Bread\nRest it",
        "Bread > Oven\nHot.",
    ]
    assert {(each.type, each.metadata["title"], clock(each)) for each in found} == {
        ("document", "Bread", "2025-05-01 00:00")
    }


@pytest.mark.parametrize(("name", "content"), [("a.md", "# Buy milk"), ("a.html", "<h1>Buy milk</h1>")])
def test_a_lone_heading_is_kept(saved, name, content):
    assert saved(name, content).texts == ["Buy milk"]


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "Two words. ", "x", "字", "line\n"]), st.integers(1, 3000)), max_size=4
    )
)
def test_parts_are_bounded_and_lose_nothing(runs):
    blocks = [unit * count for unit, count in runs]
    parts = list(pack(blocks))
    assert all(len(part) <= 6000 for part in parts)
    assert "".join("".join(parts).split()) == "".join("".join(blocks).split())


def test_html_gives_what_a_reader_sees(saved):
    page = """<!DOCTYPE html><title>Trains &amp; trams</title><style>p {}</style><script>if (a<b) x()</script>
        <nav><a>Home</a><nav>More</nav></nav><h1>Lines</h1><p>The <b>red</b>
        line<br>runs late<svg><title>icon</title></svg>
        <table><tr><td>Oslo<td>9:05</table><pre>a\n  b</pre>Fish & chips"""
    event = saved("saved-page", page).only
    assert event.text == "Lines\nThe red line\nruns late\n\nOslo | 9:05\n\na\n  b\n\nFish & chips"
    assert event.metadata == {"title": "Trains & trams"}


def test_a_pdf_is_read_by_page(saved):
    result = saved("lease.bin", pdf("Rent is due monthly.", "", "No pets."))
    assert [(each.text, each.metadata["page"]) for each in result.events] == [
        ("Rent is due monthly.", 1),
        ("No pets.", 3),
    ]
    assert [where.rpartition(", ")[2] for note in result.notes for where in note.where] == ["page 2"]


def test_a_pdf_that_cannot_be_read_says_why(saved, importing, monkeypatch):
    with pytest.raises(InputError, match="damaged or locked"):
        saved("a.pdf", b"%PDF-1.4 and nothing more")
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"pip install .*pypdfium2"):
        saved("a.pdf", pdf("Hi"))
    [reason] = importing("folder/", {"a.pdf": pdf("Hi"), "b.txt": "Hello"}).notes("skipped")
    assert "pypdfium2" in reason


VTT = """WEBVTT

NOTE made by a recorder

intro
00:01.000 --> 00:03.000 align:start
<v Ana>We ship <i>in May</i></v>

00:03.000 --> 00:04.000
<v Ana>&amp; rest.

01:02:00.000 --> 01:02:01.000
<v.loud Bo Lee>Fine.
"""
SRT = """1
00:00:01,000 --> 00:00:03,000
Ana: We ship in May

2
00:00:03,000 --> 00:00:04,000
& rest.
3
01:02:00,000 --> 01:02:01,000
Bo Lee: Fine.
"""


@pytest.mark.parametrize("content", [VTT, SRT, SRT.replace("\n", " \r\n"), VTT.replace("\n", " \r\n")])
def test_a_transcript_becomes_timed_turns(saved, content):
    result = saved("standup 2026-03-04 0900.txt", content)
    assert result.notes == []
    assert [(each.speaker, each.text, clock(each)) for each in result.events] == [
        ("Ana", "We ship in May & rest.", "2026-03-04 09:00"),
        ("Bo Lee", "Fine.", "2026-03-04 10:02"),
    ]


@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_a_voice_is_named_after_any_space(saved, space):
    event = saved("talk.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v{space}Ana{space}Berg>I am a pilot\n").only
    assert (event.speaker, event.text) == ("Ana Berg", "I am a pilot")


def test_rolling_captions_without_names_are_a_document(saved):
    event = saved(
        "talk.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n \nI am\n\n00:02.000 --> 00:03.000\nI am\na pilot\n"
    ).only
    assert (event.type, event.text) == ("document", "I am a pilot")
