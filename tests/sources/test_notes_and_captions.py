import pytest

from tests.support.exports import clock, zipped


@pytest.mark.parametrize("name", ["ideas.md", "2026-03-04.md"])
@pytest.mark.parametrize(
    "top", ["Idea: kayaks", "idea: rent out the kayaks", "Date: Friday\nPlan: kayaks", "title: Boats\n\nWe own kayaks."]
)
def test_text_between_two_rules_is_kept(importing, name, top):
    found = importing(name, f"---\n{top}\n---\nAsk Bo.\n")
    assert " ".join(found.texts).split() == f"{top} Ask Bo.".split()


def test_front_matter_dates_a_note_and_is_reported(importing):
    found = importing("a.md", "---\n# mine\ntags:\n- boats\nMy Status: to do soon\ndate: 2025-05-01\n---\nAsk Bo.")
    assert (found.texts, clock(found.events[0])) == (["Ask Bo."], "2025-05-01 00:00")
    assert found.notes("skipped") == {"front matter": 1}


@pytest.mark.parametrize("name", ["trip.md", "2026-03-04.md"])
def test_obsidian_links_read_as_text_and_comments_go(importing, name):
    note = "Met [[Kin/Bo Lee|Bo]] %%loud%% at [[Lake Mjøsa#North]] on [[2026-03-01]]: `[[ x ]] %%y%%` ![[a.png|90]]"
    found = importing(name, f"{note}\n\n%%\n# Private\n\n[[Cy]]\n%%\n")
    assert found.texts == ["Met Bo at Lake Mjøsa > North on 2026-03-01: `[[ x ]] %%y%%` a.png"]
    assert found.events[0].metadata["links"] == ["Bo Lee", "Lake Mjøsa"]
    assert found.notes("skipped") == {"%%comment%%": 2}


def test_code_and_an_unclosed_comment_are_left_alone(importing):
    note = "```\n%%time\nrows[[1]] %% 2\n```\n\nUp 5%% this year."
    assert importing("a.md", note).texts == [note]


def captions(*cues, step=1):
    times = ((n * step, n * step + 1) for n in range(len(cues)))
    return "WEBVTT\n\n" + "".join(
        f"0:0:{a}.0 --> 0:0:{b}.25\n{cue}\n\n" for (a, b), cue in zip(times, cues, strict=True)
    )


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_rolling_captions_give_each_line_as_often_as_it_was_said(importing, rows):
    lines = ["row the boat", "gently", "row the boat", "down the stream", "and home", "again"]
    cues = ("\n".join(lines[max(0, n - rows) : n]) for n in range(1, len(lines) + 1))
    assert importing("a.vtt", captions(*cues)).texts == [" ".join(lines)]


def test_a_line_said_again_after_a_pause_is_kept(importing):
    assert importing("a.vtt", captions("Hello?", "Hello?", step=9)).texts == ["Hello? Hello?"]


@pytest.mark.parametrize(
    "cues",
    [
        ["<v Ana>Ready?</v> <v Bo>Yes.</v>", "<v Ana>Go."],
        ["- Ana: Ready?\n- Bo: Yes.", "Ana: Go."],
        [">> Ana: Ready? >> Bo: Yes.", ">> Ana: Go."],
        ["Ana\nReady?", "Bo\nYes.", "Ana\nGo."],
    ],
)
def test_each_voice_keeps_its_words(importing, cues):
    assert importing("a.vtt", captions(*cues)).said == [("Ana", "Ready?"), ("Bo", "Yes."), ("Ana", "Go.")]


def test_teams_times_are_read_and_a_broken_one_is_reported(importing):
    cues = "0:0:-1.-20 --> 0:0:2.5\n<v Ana>Hi\n\nsoon --> later\nLost\n\n1:2:3.40 --> 1:2:9.0\n<v Bo>Bye"
    found = importing("2026-03-04 0900.vtt", f"WEBVTT\n\n{cues}")
    assert [(each.text, f"{each.at:%X}") for each in found.events] == [("Hi", "09:00:00"), ("Bye", "10:02:03")]
    assert found.report.failed == 1


CHATS = {
    "a.txt": "14 March 2026, 19:05 - Ana: Ready?\n14 March 2026, 19:06 - Bo: Yes",
    "b.txt": "[19:05] <ana> ready?\n[19:06] <bo> yes\n[19:06] <ana> go",
    "c.md": "**User:** Hi\n\n**Assistant:** Hello\n\n**User:** Bye\n\n**Assistant:** Bye",
    "d.txt": "Ana Berg   0:03\nReady?\n\nBo Lee   0:09\nYes.\n\nAna Berg   0:12\nGo.",
    "e.html": "<body>" + "<div>Ana</div><div>Ready?</div><div>Mar 14, 2026 7:05 pm</div>" * 3 + "</body>",
}
NO_CHATS = {
    "f.txt": "09:00 Welcome: coffee\n10:00 Talk: boats\n11:00 Lunch: soup",
    "g.md": "Name: Ana\nCity: Oslo\nJob: vet\nPet: cat",
    "h.txt": "Flour 2.50\nMilk 1.20\nEggs 3.10\nfrom the corner shop\nand the market\non Friday",
}


@pytest.mark.parametrize("name", CHATS | NO_CHATS)
def test_a_chat_that_is_read_as_a_document_says_so(importing, name):
    warnings = importing(name, (CHATS | NO_CHATS)[name]).notes("warning")
    assert any("looks like a chat" in reason for reason in warnings) == (name in CHATS)


def test_what_a_walk_passes_over_is_reported(importing):
    hidden = {".obsidian/a.md": "A", ".obsidian/b.md": "B", ".DS_Store": "x"}
    found = importing("vault/", {"a.md": "Seen", "more.zip": zipped(hidden), **hidden})
    [note] = found.report.notes
    assert [each.partition("vault/")[2] for each in note.where] == [".obsidian", "more.zip/.obsidian"]
