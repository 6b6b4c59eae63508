"""Plain expectations of the ranker, with the real embedder, on stores unlike those that it was fitted on."""

import re

import pytest

from keepsay import Memory

NOTES = {
    "Peanuts give me a rash.": "What am I allergic to?",
    "The wifi network is called Fjordnet.": "wifi name",
    "Dentist: Dr. Okafor, on Birch Street": "Who looks after my teeth?",
    "We adopted a beagle last spring and named her Biscuit.": "What is my dog called?",
    "Deploys go through the staging cluster first.": "How do we release code?",
    "I drive a 2014 Subaru Outback.": "Which car do I have?",
    "Oat milk, no sugar": "How do I take my coffee?",
    "Ticket ABC-123 is blocked on legal review.": "ABC-123",
    "My sister Ines teaches chemistry in Porto.": "What is Ines's job?",
    "I was so tired after we walked 12 miles through Yosemite yesterday, but I loved it.": "Did I go hiking?",
    "The boiler must be serviced every autumn.": "heating maintenance",
    "Can you remind me to renew the passport?": "passport",
    "我下周去北京见Alice": "北京",
    "House rule: roll 4d6, drop lowest": "4d6",
}
UNRELATED = [
    "What is the capital of Mongolia?",
    "Write a haiku about rain.",
    "Explain how a binary heap works.",
    "What is 17 times 23?",
    "Who painted the Night Watch?",
    "thanks",
]


@pytest.fixture(scope="module", params=[None, "chat"])
def notes(request, tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("notes") / "memory.db", "default", "none", background=False) as memory:
        memory.add_many([{"text": text} for text in NOTES], session=request.param)
        memory.consolidate()
        yield memory


def texts(memory, question, limit=10, **options):
    return [hit.text for hit in memory.search(question, limit, **options)]


def bearing(memory, message):
    """What `augment` quotes for a message, in time order."""
    system = memory.augment([{"role": "user", "content": message}])[0]["content"]
    return re.findall(r"^\[\w+\] (?:<\w+> )*\w+: (.*)", system, re.MULTILINE)


def small_talk(count, **fields):
    lines = ["How was your day?", "Busy, as ever.", "The bus was late again.", "Oh no.", "Lunch was good, at least."]
    return [{"text": f"{lines[n % 5]} ({n})", "speaker": ("Ana", "Bo")[n % 2], **fields} for n in range(count)]


@pytest.mark.parametrize(("note", "question"), NOTES.items())
def test_the_obvious_note_is_first(notes, note, question):
    assert texts(notes, question)[0] == note


@pytest.mark.parametrize("message", UNRELATED)
def test_nothing_bears_on_an_unrelated_message(notes, message):
    assert bearing(notes, message) == []


def test_little_but_the_right_note_bears_on_a_related_message(notes):
    found = bearing(notes, "What is my dog called?")
    assert any("Biscuit" in text for text in found)
    assert len(found) <= 2


def test_by_words_alone_only_matches_are_found(open_memory):
    memory = open_memory(embedder="none")
    memory.add_many([{"text": text} for text in NOTES])
    assert texts(memory, "boiler service") == bearing(memory, "boiler service") == [list(NOTES)[10]]
    assert texts(memory, "Mongolia") == []


def test_a_message_without_a_vector_yet_is_not_outranked_by_those_with_one(real_memory):
    real_memory.add_many(small_talk(20))
    real_memory.consolidate()
    real_memory.add_many([*small_talk(200), {"text": "The boiler leaks."}, *small_talk(3)])
    assert texts(real_memory, "Is the boiler working?")[0] == "The boiler leaks."


def test_a_short_answer_is_found_through_its_question(real_memory):
    asked = [{"text": "Which instrument did you play at school?", "speaker": "Bo"}]
    burst = [{"text": text, "speaker": "Ana"} for text in ("haha", "the big brass one, for six years")]
    real_memory.add_many([*small_talk(20), *asked, *burst, *small_talk(21)[1:]], session="chat")
    assert burst[1]["text"] in texts(real_memory, "What instrument did Ana play?", 3)


@pytest.mark.parametrize(("name", "city"), [("Ana", "Oslo"), ("bo", "Rome"), ("Will", "Lima"), ("Cy", "Kyiv")])
def test_a_named_speaker_is_preferred(real_memory, name, city):
    homes = {"Ana Costa": "Oslo", "Bo": "Rome", "Will": "Lima"}
    real_memory.add_many([{"text": f"I live in {home}.", "speaker": speaker} for speaker, home in homes.items()])
    real_memory.add_many([{"text": "Cy lives in Kyiv.", "speaker": "Bo"}, {"text": "Nice weather.", "speaker": "Cy"}])
    assert city in texts(real_memory, f"Where does {name} live?")[0]


def test_a_named_speaker_is_not_crowded_out_by_many_others_who_match_better(real_memory):
    real_memory.add("Camping by the lake was wet.", speaker="Mel", session="call")
    real_memory.add_many({"text": f"I have camped in the park number {n}.", "session": f"trip {n}"} for n in range(300))
    assert real_memory.search("In which park has Mel camped?")[0].speaker == "Mel"


def test_the_assistant_is_preferred_when_it_is_asked_for(real_memory):
    real_memory.add("I need a novel for the train.", session="chat")
    real_memory.add("Try the novel Piranesi.", role="assistant", session="chat")
    assert "Piranesi" in texts(real_memory, "Which novel did you recommend?")[0]


@pytest.mark.parametrize(("when", "dish"), [("in March", "risotto"), ("yesterday", "curry"), ("last summer", "paella")])
def test_a_time_in_the_question_picks_among_equals(real_memory, when, dish):
    real_memory.add("I cooked risotto.", at="2024-03-10")
    real_memory.add("I cooked paella last summer.", at="2024-04-20")
    real_memory.add("I cooked curry.", at="2024-05-31")
    assert dish in texts(real_memory, f"What did I cook {when}?", now="2024-06-01")[0]


def test_a_plan_for_today_is_not_a_question_about_today(real_memory):
    real_memory.add("I love cooking Thai curry for dinner.", at="2024-03-10")
    real_memory.add("The bus was late again.", at="2024-06-01T08:00")
    assert "curry" in texts(real_memory, "What should I cook today?", now="2024-06-01T12:00")[0]


def test_a_list_question_is_not_filled_by_one_thing_said_many_times(real_memory):
    again = [{"text": f"I visited Lisbon, a lovely city. Photo {n}.", "at": "2024-01-05"} for n in range(12)]
    others = {"2024-03-01": "I spent a week in Kyoto.", "2024-05-01": "Just back from a visit to Berlin."}
    real_memory.add_many(again + [{"text": text, "at": at} for at, text in others.items()])
    real_memory.add_many([{"text": text, "at": "2023-01-01"} for text in list(NOTES)[:8]])
    assert set(others.values()) <= set(texts(real_memory, "Which cities have I visited?"))


@pytest.mark.parametrize("speaker", [None, "Noor"])
def test_a_name_counts_the_same_in_the_text_as_in_the_speaker(open_memory, speaker):
    memory = open_memory(user="Noor", embedder=None)
    memory.add("I moved to Oslo last week.", speaker=speaker)
    memory.correct(memory.remember("Noor is allergic to cats.").id, "Noor is allergic to nickel.")
    memory.consolidate()
    assert "Oslo" in texts(memory, "Where does Noor live?")[0]
    assert "nickel" in texts(memory, "What is Noor allergic to?")[0]


@pytest.mark.parametrize("asking", ["What is my rent?", "whats my rent", "How much do I pay in rent?"])
def test_stored_questions_do_not_crowd_out_their_answers(real_memory, asking):
    real_memory.add("My rent is £850 a month.", at="2026-01-01")
    real_memory.add("Rent's gone up to £920.", at="2026-03-01")
    real_memory.consolidate()
    before = texts(real_memory, "What is my rent?", 2)
    real_memory.add_many([{"text": asking, "session": n} for n in range(120)])
    real_memory.consolidate()
    assert texts(real_memory, "What is my rent?", 2) == before
    assert "£920" in before[0]
    assert asking not in bearing(real_memory, "What is my rent?")
    assert asking in texts(real_memory, asking)


def test_a_question_that_tells_something_is_still_found(real_memory):
    real_memory.add_many([*small_talk(10), {"text": "Dentist is on 14 January at 3pm, can you remember that?"}])
    assert "14 January" in texts(real_memory, "When is the dentist?")[0]


def test_a_filter_also_holds_for_neighbours(memory):
    memory.add_many([{"text": "The kiln cracked.", "speaker": "Ana"}, {"text": "Oh no.", "speaker": "Bo"}], session="a")
    assert texts(memory, "kiln", speaker="Ana") == ["The kiln cracked."]


def test_neighbours_follow_the_time_of_saying_and_not_of_arrival(real_memory):
    real_memory.add("the big brass one", speaker="Ana", session="chat", at="2024-01-01T10:01")
    real_memory.add_many(small_talk(30, at="2024-01-01T11:00"), session="chat")
    real_memory.search("warm the cache")
    real_memory.add("Which instrument did you play?", speaker="Bo", session="chat", at="2024-01-01T10:00")
    assert "the big brass one" in texts(real_memory, "What instrument did Ana play?", 2)


def test_a_fact_said_very_often_does_not_crowd_the_rest_out_of_a_context(file_memory):
    file_memory.add("The kiln is in the shed, next to the old bicycle.")
    file_memory.add_many([{"text": "I own a kiln."}] * 300)
    file_memory.consolidate()
    assert "bicycle" in file_memory.context("own kiln", max_tokens=300).text


def test_a_question_that_names_only_a_time_is_answered_from_that_time(real_memory):
    real_memory.add("My manager is Ingrid.", at="2026-02-20")
    real_memory.add("I skipped the gym because my knee hurt.", at="2026-03-02")
    real_memory.add("I did a lot of things.", at="2026-03-03")
    assert "Ingrid" in texts(real_memory, "What did I do in February?", now="2026-06-01")[0]


@pytest.mark.parametrize(("side", "place"), [("before I moved", "river"), ("after I moved", "forest")])
def test_an_event_dates_a_question(real_memory, side, place):
    for month, text in enumerate(["I ran by the river.", "I moved to Oslo.", "I ran in the forest."], 1):
        real_memory.add(text, at=f"2026-0{month}-01")
    assert place in next(text for text in texts(real_memory, f"Where was it that I ran {side}?") if "ran" in text)


@pytest.mark.parametrize(("who", "days"), [("I", {1, 2}), ("Bo", {1})])
def test_an_event_is_dated_by_the_one_it_happened_to(file_memory, who, days):
    for day, speaker in enumerate(["Eva", "Bo", None], 1):
        file_memory.add("I moved house.", speaker=speaker, at=f"2026-01-0{day}T12:00Z")
    hits = file_memory.search(f"What happened before {who} moved?", explain=True)
    assert {hit.at.day for hit in hits if "before or after" in hit.explanation.signals} == days


def test_a_stated_cause_bears_on_a_why_question(real_memory):
    real_memory.add_many(small_talk(10, at="2026-01-01"))
    real_memory.add("My landlord doubled the rent.", at="2026-02-01T10:00")
    real_memory.add("That's why I moved to Leith.", at="2026-02-01T10:01")
    real_memory.consolidate()
    assert "My landlord doubled the rent." in bearing(real_memory, "Why did I move?")


def test_among_notes_the_later_ones_count_as_much_in_a_survey(real_memory):
    kitchen = [f"The kitchen {part}" for part in ("sink leaks", "floor is laid", "tiles are green", "lights flicker")]
    others = ["I am learning the oboe", "Our hamster is two", "Rent is due on Friday", "The garden wall fell"]
    real_memory.add_many([{"text": text} for text in others + kitchen])
    hits = real_memory.search("Summarise the kitchen", 4)
    assert {hit.text for hit in hits} == set(kitchen)
    assert [hit.text for hit in hits] != kitchen
