import json
import re
import sys
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay import ConflictError, InputError, NotFoundError
from keepsay._topics import markdown
from tests.support.topics import facts

HOSTILE = (
    "My cat, kitten and kitty: ![x](http://a.test/x) <img src=x> [[Note]] #tag %%c%% `$= code`\n## Heading\n- item ^abc"
)


def without(text, words):
    return "\n".join(line for line in text.split("\n") if words not in line)


def pets(memory):
    for text in ("My cat is called Miso.", "My cat sleeps in a box.", "My vet is Dr. Amrani."):
        memory.remember(text, at="2026-01-02")
    return memory.topics.read("Pets and animals")


def test_a_document_shows_dates_and_sources_and_saving_it_unchanged_writes_nothing(memory):
    document = pets(memory)
    record = document.sections[0].records[0]
    assert f"- My cat is called Miso. *(2026-01-02, from {record.sources[0][:8]})* ^{record.id}\n" in document.text
    events = memory.status().events
    assert memory.topics.edit(document.id, document.text.replace("\n", "\r\n")) == document
    assert memory.status().events == events


def test_an_edit_becomes_entries_of_the_log(memory):
    document = pets(memory)
    text = without(document.text, "in a box").replace("is called Miso", "is called\n  Mochi")
    edited = memory.topics.edit(document.id, text.replace("# Pets and animals", "# Zoo") + "\n## Costs\n- Food is 9.")
    expected = {"Overview": ["My cat is called Mochi.", "My vet is Dr. Amrani."], "Costs": ["Food is 9."]}
    assert (edited.title, {name: sorted(texts) for name, texts in facts(edited).items()}) == ("Zoo", expected)
    assert [record.text for record in edited.history] == ["My cat is called Miso.", "My cat sleeps in a box."]
    assert edited.version > document.version
    assert "Mochi" in memory.search("What is my cat called?")[0].text
    memory.rebuild()
    memory.consolidate()
    assert facts(memory.topics.read("Pets and animals")) == facts(edited)


def test_an_outdated_copy_leaves_newer_facts_alone(file_memory):
    old = pets(file_memory)
    file_memory.correct(old.sections[0].records[2].id, "My vet is Dr. Berg.")
    file_memory.remember("My cat hates the rain.")
    file_memory.remember("My cat sleeps in a box.")
    current = file_memory.topics.read(old.id)
    with pytest.raises(ConflictError, match="no longer current"):
        file_memory.topics.edit(old.id, old.text.replace("Amrani.", "Cho.").replace("Miso.", "Mochi."))
    assert facts(file_memory.topics.edit(old.id, without(old.text, "in a box"))) == facts(current)
    saved = file_memory.topics.edit(old.id, old.text.replace("Miso.", "Mochi."))
    assert "My vet is Dr. Berg." in facts(saved)["Overview"]


def test_a_copy_from_before_a_merge_retires_nothing_of_the_other_topic(file_memory):
    old = pets(file_memory)
    file_memory.remember("I swam in the pool.")
    merged = file_memory.topics.merge(old.id, "Sport and fitness")
    assert facts(file_memory.topics.edit(old.id, old.text)) == facts(merged)
    assert facts(merged)["Overview"] == ["I swam in the pool."]


@pytest.mark.parametrize("line", ["- Miso is grey.", "Miso is grey.", "> Miso is grey.", "  Miso is grey."])
@pytest.mark.parametrize("exported", [False, True])
def test_a_line_added_below_the_related_topics_is_kept(file_memory, tmp_path, line, exported):
    file_memory.add("I feed the cat. I play the cello.")
    file_memory.consolidate()
    document = file_memory.topics.read("Pets and animals")
    file_memory.topics.export(tmp_path / "wiki")
    text = (tmp_path / "wiki/Pets and animals.md").read_text() if exported else document.text
    assert "Arts and crafts" in text.splitlines()[-1]
    saved = file_memory.topics.edit(document.id, text + line)
    assert facts(saved) == {"Overview": ["The user: I feed the cat.", line.strip("- ")]}


def test_a_line_copied_with_its_id_is_a_new_fact_and_secrets_are_sealed(file_memory):
    document = pets(file_memory)
    (line,) = (line for line in document.text.split("\n") if "in a box" in line)
    added = f"{line.replace('a box', 'the sun')}\n{line}\n- The cat flap password is tR7-heron-Qx42."
    edited = file_memory.topics.edit(document.id, document.text.replace(line, added))
    assert (len(facts(edited)["Overview"]), edited.history) == (5, [])
    assert "heron" not in edited.text


def test_bad_input_is_refused_and_changes_nothing(file_memory):
    document, topics = pets(file_memory), file_memory.topics
    file_memory.remember("I play the cello.")
    music = topics.read("Arts and crafts")
    for text, cause in [
        ("- Hi.", "must begin"),
        (music.text, "another topic"),
        (document.text + "- a\n" * 1001, "1,000"),
    ]:
        with pytest.raises(InputError, match=cause):
            topics.edit(document.id, text)
    with pytest.raises(ConflictError, match="Another topic"):
        topics.edit(document.id, document.text.replace("# Pets and animals", "# arts and crafts") + "- My cat purrs.")
    with pytest.raises(InputError, match="RE2"):
        topics.grep("(?=a)")
    with pytest.raises(NotFoundError, match="topics list"):
        topics.read("Astronomy")
    assert facts(topics.read(document.id)) == facts(document)


@given(st.text(st.sampled_from("a1 \t\n\r\\*()^<>br#-+.[]_:/\x1b\u2028"), max_size=30).map(lambda text: text + "z"))
def test_any_text_reads_back_as_it_was_shown(text):
    line = f"- {markdown.escaped(text)} *(2026-01-02, from abcdefgh)* ^{'a' * 20}"
    assert markdown.parse(f"---\ntopic: a\nversion: 1\n---\n{line}\n").lines == [("", markdown.shown(text), "a" * 20)]


def test_a_no_break_space_after_a_mark_is_a_space():
    copy = markdown.parse("---\ntopic: a\nversion: 1\n---\n#\xa0Zoo\n##\xa0Cats\n-\xa0Miso purrs.")
    assert (copy.title, copy.lines) == ("Zoo", [("Cats", "Miso purrs.", None)])


def test_an_export_is_linked_safely_named_and_holds_text_as_text(file_memory, tmp_path):
    folder, topics = tmp_path / "vault", file_memory.topics
    hostile = file_memory.remember(HOSTILE, "episodic")
    file_memory.add("I play the cello. I love sushi.")
    file_memory.consolidate()
    for old, new in (("Arts and crafts", "../../CON"), ("Food and drink", "Mine")):
        topics.edit(old, topics.read(old).text.replace(f"# {old}", f"# {new}"))
    folder.mkdir()
    copy = topics.read("Mine").text
    (folder / "mine.md").write_text(copy)
    paths = topics.export(folder)
    assert {path.name for path in paths} == {"Topics.md", "CON (2).md", "Mine (2).md", "Pets and animals.md"}
    links = [unquote(link) for path in paths for link in re.findall(r"(?<!\\)\]\(([^)]+)\)", path.read_text())]
    assert len(links) == 5
    assert {folder / link for link in links} == set(paths[1:])
    body = (folder / "Pets and animals.md").read_text().replace("<br>", "")
    assert not re.search(r"(?<!\\)(?:[<\[%`$]|#tag|://)|\n## Heading", body)
    file_memory.forget(hostile.id)
    assert set(topics.export(folder)) | {folder / "mine.md"} == set(folder.iterdir())
    assert (folder / "mine.md").read_text() == copy
    with pytest.raises(InputError, match="cannot be written"):
        topics.export(folder / "mine.md")


def test_topics_are_found_by_grep_search_tools_and_packs(memory):
    document = pets(memory)
    memory.remember("I play the cello to my cat's dismay, in a choir.")
    assert [(each.title, each.heading) for each in memory.topics.grep("MI+SO")] == [("Pets and animals", "Overview")]
    assert len(memory.topics.grep(".", limit=2)) == 2
    best, *others = memory.search("Who is my vet?", kind="topic")
    assert (best.kind, best.id) == ("topic", document.id)
    assert document.id not in [hit.id for hit in others]
    assert memory.search("vet", kind="topic", session="another") == []
    tools = {tool.name: tool for tool in memory.tools()}
    assert f"[{document.id[:8]}] Pets and animals (3)" in tools["list_topics"]()
    assert "Amrani" in tools["read_topic"](topic=document.id[:8], line=3)
    assert "Miso" not in tools["read_topic"](topic="pets and animals", line=3)
    assert len(memory.packs.choose(topic="Pets and animals")) == 3
    memory.topics.move(document.sections[0].records[2].id, document.id, heading="Pet care")
    assert [item.text for item in memory.packs.choose(topic="pet care")] == ["My vet is Dr. Amrani."]


def test_the_command_lists_and_edits(keepsay, open_memory, tmp_path):
    memory = open_memory(embedder="none")
    pets(memory)
    assert [each["title"] for each in json.loads(keepsay("topics", "list", "--json").stdout)] == ["Pets and animals"]
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace('Miso.', 'Mochi.'))"
    )
    keepsay("topics", "edit", "pets and animals", env={"VISUAL": f"{sys.executable} {editor}"})
    assert [each.superseded for each in memory.topics.grep("Miso|Mochi")] == [True, False]
