"""Everyday pairs of messages, a week apart, through the whole slow path."""

import pytest

CORRECTIONS = """
I live in Rome. | I moved to Oslo.
I live in Rome. | I moved to Oslo because my sister Ines lives there.
I work at Acme. | I just started at Globex.
I work at Acme. | I quit Acme.
I work at Acme. | I'm no longer at Acme.
I love sushi. | I hate sushi.
I love sushi. | I don't like sushi any more.
The meeting is at 3. | The meeting has been moved to 4.
Dose is 5 mg. | Dose is 50 mg.
I play the violin. | I gave up the violin.
My hobby is painting. | My hobby is climbing now.
I live in Seattle. | Just so you know, I moved to Portland in April.
We live in Bristol. | We've since moved to Bath.
I'm based in Nairobi. | I'm based in Kampala these days.
I live in Madrid. | I'm no longer living in Madrid.
Nina lives in Perth. | Nina now lives in Hobart.
I work at Spotify. | I joined Deezer as a designer.
I work for Nokia. | Big news: I quit my job!
I've been working at Intel for six years. | I work for AMD now.
I'm an accountant. | I retrained and now work as a chef.
My brother works at IKEA. | My brother got a job at Lego.
I love spicy food. | I don't really like spicy food anymore.
I enjoy podcasts. | Honestly, I'm sick of podcasts.
I can't stand opera. | I actually like opera now.
I'm vegan. | I'm no longer vegan.
I run every morning. | I've stopped running.
My favourite season is autumn. | My favourite season is spring.
My favorite author is Le Guin. | Ishiguro is my favorite author now.
I prefer email over Slack. | I prefer Slack over email now.
We use Jenkins. | We migrated from Jenkins to Buildkite.
I bank with Monzo. | I bank with Starling now.
The retro is on Thursday. | The retro has been rescheduled to Friday.
The demo starts at 1pm. | The demo now starts at 2:30pm.
My exam is on May 20. | My exam got moved up to May 13.
The invoice is due on March 31. | The invoice is due April 15 instead.
The offsite is in Lisbon. | The offsite will be in Porto instead.
The API rate limit is 100 requests per minute. | The API rate limit was raised to 500 requests per minute.
The release branch is main. | The release branch is now stable.
My rent is $1,400. | My rent is going up to $1,550.
Our daughter is 2. | Our daughter is 3 now.
My work email is kim@old.io. | My work email is now kim@new.io.
My number is 0412 555 111. | New number: 0412 555 999.
My name is Stephen. | It's Steven, not Stephen.
My landlord is Mr. Gray. | Our new landlord is Ms. Wu.
I'm married to Alex. | Alex and I got divorced.
I have one cat. | I have two cats now.
I drive a Golf. | I drive a Polo now.
The head of sales is Tariq. | Joy replaced Tariq as head of sales.
Always reply in Spanish. | Actually, please reply in English from now on.
I work at Initech. | I'm at Globex now.
I work at Initech. | I changed jobs, I'm at Globex.
I work at Initech. | Started my new job at Globex today!
Marta works at Siemens. | Marta left Siemens for Bosch.
I live in Dublin. | I left Dublin for Cork.
I live in Denver. | Austin is home now.
I live in Leeds. | Just moved into a flat in Bristol.
I drive a Honda Civic. | My new car is a Tesla Model 3.
My car is a blue Golf. | I drive a red Polo now.
The budget is $5,000. | We now have a budget of $7,500.
My rent is 900 euros. | Rent went up, it's 1050 euros now.
I take 10 mg of lisinopril. | My doctor raised my lisinopril to 20 mg.
My manager is Priya. | Tom took over from Priya as my manager.
Our CEO is Maria Lopez. | Ken Ito is our new CEO.
My flight is on June 3. | They rebooked my flight for June 5.
The deadline is Friday. | Deadline's been extended to Monday.
My son goes to Hill School. | My son transferred to Oak Academy.
I weigh 82 kg. | I'm down to 78 kg.
The spare key is under the mat. | I moved the spare key to the shed.
My address is 5 High St. | Please update my address to 9 Mill Lane.
The project is called Falcon. | We renamed the project Osprey.
I work at Deloitte. | Deloitte laid me off.
I subscribe to Netflix. | I cancelled Netflix.
Tom is dating Sue. | Tom and Sue broke up.
i live in new york | i moved to queens last week
Currently living in Austin, TX. | We've just moved house, we're in Raleigh now.
I live in Leeds. | I moved to York for a coding job.
I live at 22 Baker Street. | We've moved, the new address is 7 Elm Grove.
I'm a developer at Stripe. | Got laid off from Stripe yesterday.
I work at Zalando. | Today was my last day at Zalando.
I'm studying law at Durham. | I graduated from Durham in June.
I have a Honda Jazz. | Sold the Honda and bought a Kia.
I drive a Prius. | I sold my car.
I have a car. | I don't have a car anymore.
My phone's a Pixel 6. | Switched to an iPhone last week.
I use VS Code. | I use Neovim now.
My laptop is a ThinkPad. | I replaced my ThinkPad with a MacBook.
Our database is MySQL. | We migrated to Postgres last sprint.
We use npm. | We use pnpm instead of npm now.
My GP is Dr. Roy. | I've changed GPs, it's Dr. Kim now.
My cat is called Socks. | My cat is called Felix, not Socks.
My cat is called Socks. | We renamed the cat Felix.
My girlfriend is called Priya. | Priya and I aren't together anymore.
My girlfriend is Bea. | I'm single again.
I'm single. | I have a girlfriend now.
I've been vegetarian for ten years. | I'm back to eating meat.
I smoke. | I don't smoke anymore.
Standup is at 9:30 every day. | Heads up, standup's at 10 from now on.
The kickoff is on June 2. | We're pushing the kickoff to June 9.
I live in Tampa. | We moved to Macon from Tampa.
I play squash. | I had to stop playing squash.
My IDE is Eclipse. | I've switched to IntelliJ.
My niece is four. | My niece is five now.
"""

ADDITIONS = """
I have a cat. | I have a dog.
Dana works at Acme. | Dana runs Acme's GitHub org.
I work at Acme. | I also work at Globex.
I live in Rome. | I live in Italy.
The meeting is on Friday. | The meeting is at 3.
Bo was born in 1990. | Bo was born in Oslo.
I have a parrot. | I have a rabbit.
I love Dickens. | I love Austen.
We visited Kyoto. | We visited Osaka.
I live in Seattle. | My best friend moved to Portland.
I live in Seattle. | I'm visiting Portland next week.
I live in Seattle. | We almost moved to Portland.
I live in Seattle. | I grew up in Spokane.
I work at Spotify. | I interviewed at Deezer.
I work at Spotify. | I started at the gym on Monday.
I work at Spotify. | I used to work at Deezer.
I'm an accountant. | I'm a keen photographer.
Nina plays piano. | Nina plays rugby.
Nina owns a Vespa. | Nina owns a Subaru.
The retro is on Thursday. | The planning is on Friday.
The retro is on Thursday. | What if the retro moved to Friday?
My favourite season is autumn. | My sister's favourite season is spring.
I speak Hindi. | I speak Tamil now.
My cousin is Raj. | My cousin is Mei.
Always cite sources. | Always use British spelling.
I'm 52. | My husband is 55.
I live in Denver. | I moved to Python.
I live in Denver. | I moved to Boston in 2009.
I live in Denver. | I moved to Oak Academy.
My laptop is a ThinkPad. | I upgraded my laptop to Windows 11.
I work at Initech. | I joined Toastmasters.
I work at Initech. | I left Dublin for Cork.
I work at Initech. | I'm at Globex right now.
I work at Initech. | I'm at Tom's now.
I work at Initech. | I'm working at Starbucks today.
I take 10 mg of lisinopril. | I take 500 mg of metformin now.
I'm from Leeds. | I moved from Leeds to York.
I love Rome. | I left Rome for Oslo.
I live in Leeds. | I moved to Room 12.
I live in Leeds. | We moved to FastAPI.
I live in Leeds. | I moved to Hono for the backend.
I live in Leeds. | I moved to Pico for styling.
I live in Leeds. | I moved to decaf.
I live in Leeds. | I moved to Paris for the summer.
I live in Leeds. | I moved to Paris as a child.
I live in Leeds. | I live in York on weekends.
I live in Leeds. | Correct my grammar: I lives in London.
I work at Acme. | Finally joined Nextdoor.
I work at Acme. | I started with Python.
I work at Acme. | I'm a student at UCL.
I'm a nurse. | I'm the cook tonight.
I'm 28. | My character is a wizard. I'm 90.
I drive a Golf. | I sold the Honda.
I drive a Golf. | I drive a Transit for work.
I have an iPhone. | I have an iPhone case now.
I use Postgres. | I switched to SQLite for the tests.
My phone number is 555 0101. | My phone is a Pixel 8.
My mother is Eva. | My mother is Catholic.
My doctor is Dr. Roy. | My eye doctor is Dr. Kim.
My boss is Karen. | My old boss is Tim.
I live in Lille. | We were going to move to Nice but it fell through.
I live in Tampa. | We moved to Asana from Trello.
I live in Bern. | Draft a dating profile for my friend. I'm Leo and I live in Basel.
"""


def outdated_after(memory, pair):
    first, second = pair.split(" | ")
    event = memory.add(first, at="2024-05-01T10:00")
    memory.add(second, at="2024-05-08T10:00")
    memory.consolidate()
    [hit] = [hit for hit in memory.search(first) if event.id in hit.sources]
    return hit.superseded


@pytest.mark.parametrize(("pairs", "outdated"), [(CORRECTIONS, True), (ADDITIONS, False)], ids=["corrects", "adds"])
def test_a_correction_outdates_what_was_said_and_an_addition_does_not(file_memory, pairs, outdated):
    users = {pair: file_memory.for_user(f"user{number}") for number, pair in enumerate(pairs.strip().splitlines())}
    assert [pair for pair, memory in users.items() if outdated_after(memory, pair) != outdated] == []
