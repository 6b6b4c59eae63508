"""The real reader and judge, on everyday changes and on news that only looks like one."""

UPDATES = """
Our queue is RabbitMQ. | We moved from RabbitMQ to NATS. | Which queue do we use?
I work at Spotify. | I joined Deezer on Monday. | Where do I work?
My hamster is called Nugget. | Nugget died on Sunday. | What is my hamster called?
The server runs Ubuntu 20.04. | We upgraded the server to Ubuntu 24.04. | What does the server run?
I play tennis on Saturdays. | I don't play tennis anymore, as my knee hurts. | Do I play tennis?
I commute by bus. | I commute by bike these days. | How do I commute?
Meeting room: B12 | Meeting room: C4 | Which meeting room?
The grant application is due on October 1. | The grant deadline was extended to October 20. | When is the grant due?
I bank with Barclays. | Closed my Barclays account and put everything in Monzo. | Who do I bank with?
The dev server listens on port 3000. | correction: dev server is on 8080 | What port is the dev server on?
"""

OTHER_NEWS = """
My dog is called Rex. | My dog now sleeps on the couch. | What is my dog called?
My sister lives in Lyon. | My sister switched to Android. | Where does my sister live?
I drive a Golf. | I drive to Leeds every week now. | What do I drive?
I take 10 mg of lisinopril. | I take 500 mg of metformin now. | How much lisinopril do I take?
I'm vegan. | My brother isn't vegan any more. | Am I vegan?
My watch is a Garmin. | I changed the strap on my watch. | What watch do I have?
Our next trip is to Montreal. | Imagine if we went to Bali instead of Montreal. | Where is our next trip?
The Lakers play basketball. | New Firm plays baseball. | What do the Lakers play?
Ticket 41 is on shelf 3. | Ticket 52 was moved to shelf 9. | Where is ticket 41?
Parcel5 weighs 3 kg. | Parcel7 now weighs 4 kg. | parcel5
The Atlas launch is on May 3. | The Borealis launch was moved to May 9. | When is the Atlas launch?
Our annex holds 12 people. | The main hall holds 200 people. | How many people does the annex hold?
Velden Mills was founded in Graz. | Velden Mills was founded by Ida Roth. | Where was Velden Mills founded?
My editor is Zed. | I don't use Vim. | What is my editor?
"""


def answers(memory, case):
    first, second, question = case.split(" | ")
    memory.add(second, at="2024-05-08")
    memory.add(first, at="2024-05-01")
    memory.consolidate()
    hits = memory.search(question)
    return hits[0].text == second, any(hit.superseded for hit in hits)


def outcomes(store, cases):
    return {case: answers(store.for_user(f"user{n}"), case) for n, case in enumerate(cases.strip().splitlines())}


def test_an_update_comes_first(real_memory):
    assert [case for case, (is_first, _) in outcomes(real_memory, UPDATES).items() if not is_first] == []


def test_other_news_neither_comes_first_nor_outdates(real_memory):
    assert [case for case, outcome in outcomes(real_memory, OTHER_NEWS).items() if any(outcome)] == []


def test_in_one_life_each_change_outdates_its_own_fact_and_no_other(file_memory):
    ended = [
        "I live in Rome",
        "I work at Initech.",
        "I'm vegetarian.",
        "Always use npm.",
        "We use Jest for unit tests.",
    ]
    staying = ["My colleague Sam works at Siemens.", "My son is 8.", "I speak Italian."]
    later = [
        *("My brother Sam works at Tesco.", "My other son is 5.", "I moved to Bitwarden.", "I speak Dutch."),
        *("Always use pnpm instead of npm.", "I eat fish again", "we moved to Vitest"),
        *("Handed in my notice, I start at Globex on Monday.", "We finally moved! The new flat is in York."),
    ]
    said = ["I live in Rome and I'm allergic to nuts.", *ended[1:], *staying, *later]
    file_memory.add_many({"text": text, "at": f"2026-03-{day:02}"} for day, text in enumerate(said, 1))
    file_memory.consolidate()
    outdated = [record for record in file_memory.records(outdated=True).items if record.superseded]
    assert {record.text for record in outdated} == {f"The user: {text}" for text in ended}
    assert all(0.9 <= record.fields["replacement_odds"] <= 1 for record in outdated)
    assert "allergic to nuts" in file_memory.core.get()


def test_an_instruction_keeps_to_its_project_and_a_home_does_not(file_memory):
    for text, scope in [
        ("Always use npm.", "shop"),
        ("I live in Rome.", "shop"),
        ("Always use pnpm, not npm.", "blog"),
    ]:
        file_memory.add(text, scope=scope)
    file_memory.add("I moved to Oslo.", scope="blog")
    file_memory.consolidate()
    outdated = [record.text for record in file_memory.records(outdated=True).items if record.superseded]
    assert outdated == ["The user: I live in Rome."]


def test_a_happening_that_outdates_a_line_of_core_takes_its_place(file_memory):
    rome = file_memory.add("I live in Rome.", at="2026-01-05")
    file_memory.add("I moved to Oslo last week.", at="2026-06-10")
    file_memory.consolidate()
    assert file_memory.core.get().startswith("The user: I moved to Oslo last week.")
    file_memory.forget(rome.id)
    file_memory.consolidate()
    left = file_memory.records().items
    file_memory.rebuild()
    assert file_memory.records().items == left


def test_one_speakers_change_is_not_anothers(file_memory):
    file_memory.add("I live in Rome.", speaker="Bo")
    file_memory.add("I moved to Oslo.", speaker="Cy")
    file_memory.consolidate()
    assert len(file_memory.records().items) == 2


def test_a_question_about_what_came_before_gets_the_replaced_fact_first(real_memory):
    real_memory.add("I live in Rome.", at="2024-01-01")
    real_memory.add("I moved to Oslo.", at="2024-06-01")
    real_memory.consolidate()
    assert real_memory.search("Where did I live before Oslo?")[0].text == "I live in Rome."


def test_a_question_about_a_past_time_gets_the_fact_that_held_then(real_memory):
    for year, text in enumerate(["I live in Rome.", "I moved to Oslo.", "I moved to Lima."], 2021):
        real_memory.add(text, at=f"{year}-02-01")
    real_memory.consolidate()
    firsts = [real_memory.search(f"Where did I live in {year}?", now="2025-01-01")[0] for year in (2021, 2022, 2024)]
    assert [hit.text for hit in firsts] == ["I live in Rome.", "I moved to Oslo.", "I moved to Lima."]
