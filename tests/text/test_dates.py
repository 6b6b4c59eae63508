from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay._base.errors import InputError
from keepsay._text.dates import find_dates, parse_time

OSLO = ZoneInfo("Europe/Oslo")
MONDAY = datetime(2023, 5, 8, 13, 56, tzinfo=OSLO)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("I went yesterday.", "7 May 2023"),
        ("Last night was fun", "7 May 2023"),
        ("the day before yesterday", "6 May 2023"),
        ("last Friday", "5 May 2023"),
        ("Last Fri I ran", "5 May 2023"),
        ("last Tues", "2 May 2023"),
        ("last Monday", "1 May 2023"),
        ("next Monday", "15 May 2023"),
        ("We met on Thursday", "4 May 2023"),
        ("I'll call on Saturday", "13 May 2023"),
        ("I'll call on Saturday evening", "13 May 2023"),
        ("Friday last week", "5 May 2023"),
        ("last week", "1-7 May 2023"),
        ("last weekend", "6-7 May 2023"),
        ("We hiked this weekend", "6-7 May 2023"),
        ("I'm going to hike this weekend", "13-14 May 2023"),
        ("two weekends ago", "29-30 April 2023"),
        ("two weeks ago", "around 24 April 2023"),
        ("a few days ago", "3-6 May 2023"),
        ("a couple of months ago", "February-March 2023"),
        ("3 years ago", "2020"),
        ("20 hours ago", "7 May 2023"),
        ("I leave in two days", "10 May 2023"),
        ("next month", "June 2023"),
        ("last year", "2022"),
        ("in the past two weeks", "24 April - 8 May 2023"),
        ("last summer", "summer 2022"),
        ("last winter", "December 2022 - February 2023"),
        ("the summer of 2021", "summer 2021"),
        ("in March", "March 2023"),
        ("We married in August", "August 2022"),
        ("We will marry in March", "March 2024"),
        ("last May", "May 2022"),
        ("in June last year", "June 2022"),
        ("on 7 May, 2023", "7 May 2023"),
        ("May 7th, 2021", "7 May 2021"),
        ("Sunday, Oct. 3 2021", "3 October 2021"),
        ("the 3rd of June", "3 June 2023"),
        ("March 3-9, 2022", "3-9 March 2022"),
        ("2021-03-04T10:00", "4 March 2021"),
        ("3/4/2021", "4 March 2021"),
        ("3.4.2021", "3 April 2021"),
        ("25/12/2021", "25 December 2021"),
        ("Q3 2021", "July-September 2021"),
        ("back in 2019", "2019"),
        ("the first week of May 2023", "1-7 May 2023"),
        ("the last two weeks of August 2022", "18-31 August 2022"),
        ("the second weekend of June 2023", "10-11 June 2023"),
        ("the last Friday of March 2023", "31 March 2023"),
        ("the first half of 2022", "January-June 2022"),
        ("mid-June 2022", "11-20 June 2022"),
        ("the end of 2022", "September-December 2022"),
        ("the week before 9 June 2023", "2-8 June 2023"),
        ("the Friday before 9 June 2023", "2 June 2023"),
        ("two days after 9 June 2023", "11 June 2023"),
        ("between August 11 and August 15 2021", "11-15 August 2021"),
        ("from November to February 2021", "November 2020 - February 2021"),
        ("between March and June", "March-June 2023"),
        ("August 2 - August 15, 2021", "2-15 August 2021"),
        ("I'm planning a party like the one I had on June 2", "2 June 2022"),
        ("I'm excited about June 2", "2 June 2023"),
        ("between 2019 and 2021", "2019-2021"),
        ("before 3 May 2022", "before 3 May 2022"),
        ("since last summer", "since summer 2022"),
    ],
)
def test_a_phrase_resolves_against_the_time_of_saying(text, label):
    assert [mention.label for mention in find_dates(text, MONDAY)] == [label]


@pytest.mark.parametrize(
    "text",
    [
        "we may go",
        "this may help",
        "step 2 may fail",
        "port 8080",
        "v1.2 and 1.2.2020.4",
        "they march on",
        "April told June a joke",
        "I sat in the sun",
        "every Friday",
        "I go to yoga on Tuesday evenings",
        "Sunday mornings are for running",
        "I swim in the summer",
        "a limit of 2000 tokens",
        "I built it in two weeks",
        "the last night of the tour",
        "2023-13-45",
        "",
    ],
)
def test_look_alikes_are_not_dates(text):
    assert find_dates(text, MONDAY) == []


def test_a_mention_has_its_place_and_its_bounds_in_the_anchors_zone():
    late = datetime(2023, 5, 8, 23, 30, tzinfo=timezone(timedelta(hours=-8)))
    relative, absolute = find_dates("İ left Yesterday, not after May 2021.", late)
    assert (relative.phrase, relative.relative, relative.open_ended) == ("Yesterday", True, False)
    assert (relative.since.isoformat(), relative.until.day) == ("2023-05-07T00:00:00-08:00", 8)
    assert (absolute.phrase, absolute.relative, absolute.open_ended) == ("after May 2021", False, True)
    assert absolute.since.date() == date(2021, 6, 1)


SUNDAY = datetime(2026, 1, 25, 10, tzinfo=OSLO)
WEDNESDAY = datetime(2026, 7, 15, 10, tzinfo=OSLO)


def labels(text, said):
    return [mention.label for mention in find_dates(text, said)]


@pytest.mark.parametrize(
    ("text", "said", "label"),
    [
        ("I booked flights to Lisbon for April 10", SUNDAY, "10 April 2026"),
        ("I booked flights to Lisbon for October 10", SUNDAY, "10 October 2026"),
        ("I booked a cabin for August", SUNDAY, "August 2026"),
        ("We got tickets for the concert on May 3", SUNDAY, "3 May 2026"),
        ("They moved the wedding to June 6", SUNDAY, "6 June 2026"),
        ("She agreed to visit in March", SUNDAY, "March 2026"),
        ("He said the course starts on March 2", SUNDAY, "2 March 2026"),
        ("I paid the invoice for January 3", SUNDAY, "3 January 2026"),
        ("I flew to Lisbon on April 10", SUNDAY, "10 April 2025"),
        ("I saw Rome and Paris in April", SUNDAY, "April 2025"),
        ("I will frame the photo that we took in April", SUNDAY, "April 2025"),
        ("I booked the room, and the party is on Friday.", WEDNESDAY, "17 July 2026"),
        ("I booked the room, and on Monday we will celebrate.", WEDNESDAY, "20 July 2026"),
        ("I packed and we leave on Monday", WEDNESDAY, "20 July 2026"),
        ("I will bring smoked fish on Monday", WEDNESDAY, "20 July 2026"),
        ("I booked it on Friday", WEDNESDAY, "10 July 2026"),
        ("I'll rest, because on Friday I ran a marathon", WEDNESDAY, "10 July 2026"),
        ("Who did we meet on Friday?", WEDNESDAY, "10 July 2026"),
        ("I'm reading the notes from Monday", WEDNESDAY, "13 July 2026"),
        ("I've accepted her offer and have a call with the director on August 1 at 3 PM", WEDNESDAY, "1 August 2026"),
        ("I signed the lease and have a viewing on Monday", WEDNESDAY, "20 July 2026"),
        ("I signed the lease and collect the keys on August 1", WEDNESDAY, "1 August 2026"),
        ("I've got an interview on August 1", WEDNESDAY, "1 August 2026"),
        ("I've confirmed the appointment on August 1", WEDNESDAY, "1 August 2026"),
        ("I studied for the exam on August 1", WEDNESDAY, "1 August 2026"),
        ("I studied for the exam on July 1", WEDNESDAY, "1 July 2026"),
        ("Bo told me to send it in on August 1", WEDNESDAY, "1 August 2026"),
        ("I declined Bo's August 1 workshop", WEDNESDAY, "1 August 2026"),
        ("I'm having lunch with my retired boss on August 1", WEDNESDAY, "1 August 2026"),
        ("I need to read the notes from July 1", WEDNESDAY, "1 July 2026"),
        ("I will write up the July 1 meeting", WEDNESDAY, "1 July 2026"),
        ("We went to a wedding on August 1", WEDNESDAY, "1 August 2025"),
        ("I visited Japan with my sister and her two kids in August", WEDNESDAY, "August 2025"),
        ("I've lived here since August", WEDNESDAY, "since August 2025"),
        ("I went to Rome for a wedding in the spring", WEDNESDAY, "spring 2026"),
    ],
)
def test_a_date_follows_the_tense_of_its_own_clause(text, said, label):
    assert labels(text, said) == [label]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('My favourite song is "Yesterday".', []),
        ("We watched “The Day After Tomorrow” yesterday", ["14 July 2026"]),
        ("I can't stop playing 'Friday I'm in Love'", []),
        ("我喜欢《明天会更好》", []),
        ('She wrote "see you tomorrow"', ["16 July 2026"]),
        ('He said "Tomorrow."', ["16 July 2026"]),
        ('{"due": "March 3, 2027"}', ["3 March 2027"]),
        ("2026-07-25/26", ["25-26 July 2026"]),
        ("2026-07-25/08-02", ["25 July - 2 August 2026"]),
        ("2026-12-30/2027-01-02", ["30 December 2026 - 2 January 2027"]),
        ("logs/2026-07-25/26.txt", []),
        ("from Friday to Monday", ["17-20 July 2026"]),
    ],
)
def test_titles_and_ranges(text, expected):
    assert labels(text, WEDNESDAY) == expected


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("14 July 2026", "Ayer comí paella|Ich war gestern da|Il pleuvait hier|Choveu ontem|我昨天去了|昨日は雨でした"),
        ("16 July 2026", "Voy mañana por la mañana|Morgen früh|À demain|Até amanhã|明天见|明日は休みです"),
        ("12 July 2026", "hace tres días|vor 3 Tagen|il y a trois jours|há 3 dias|três dias atrás|三天前|３日前に"),
        ("September 2026", "dentro de 2 meses|in zwei Monaten|dans deux mois|daqui a dois meses|两个月后|2ヶ月後に"),
        ("6-12 July 2026", "la semana pasada|in der letzten Woche|la semaine dernière|semana passada|上个星期|先週"),
        ("2027", "el año que viene|nächstes Jahr|l'an prochain|no próximo ano|明年|来年は"),
        ("10 July 2026", "el viernes pasado|letzten Freitag|vendredi dernier|na sexta passada|上周五|先週の金曜日"),
        ("10 July 2026", "Llegué el viernes|Ich bin am Freitag angekommen|Je suis arrivé vendredi|金曜日に着きました"),
        (
            "20 July 2026",
            "Voy el lunes|Ich fliege am Montag|Je pars lundi|Vou na segunda-feira|我周一要走|月曜に行きます",
        ),
        ("3 April 2021", "el 3 de abril de 2021|am 3. April 2021|le 3 avril 2021|2021年4月3日|二〇二一年四月三日"),
        ("3 April 2021", "Llegué el 3/4/2021|Je suis né le 03/04/21|em 3 de abril de 2021|令和3年4月3日に"),
        ("March 2026", "Fui en marzo|Ich war im März da|J'y étais en mars|Fui em março|我三月去了|3月に行きました"),
        ("March-May 2021", "de marzo a mayo de 2021|von März bis Mai 2021|2021年3月到5月|2021年3月から5月まで"),
        ("before 2020", "antes de 2020|vor dem Jahr 2020|avant 2020|2020年之前"),
    ],
)
def test_other_languages(label, texts):
    assert {text: labels(text, WEDNESDAY) for text in texts.split("|")} == {text: [label] for text in texts.split("|")}


@pytest.mark.parametrize(
    "text",
    [
        "Chris Hoy won gold",
        "Domingo plays guitar",
        "Marco and Julio flew to Rio de Janeiro for Cinco de Mayo",
        "We ate at Le Mars, de facto our local",
        "Guy Montag burns books",
        "Komm hier",
        "Ik woon hier en de rest niet",
        "Guten Morgen!",
        "Corro por la mañana todos los lunes",
        "Cuesta más de 2000 euros",
        "Moro no Rio de Janeiro",
        "É a segunda vez",
        "我以前天天跑步，每周一游泳，一周三次",
        "明日香さんと3ヶ月働いた",
    ],
)
def test_look_alikes_in_other_languages_are_not_dates(text):
    assert labels(text, WEDNESDAY) == []


def test_each_sentence_is_read_in_its_own_language():
    text = "We met on 3/4/2021 at the lake. Nos vemos el 3/4/2027 en la playa."
    assert labels(text, WEDNESDAY) == ["4 March 2021", "3 April 2027"]


def test_only_the_first_dates_of_a_text_are_read():
    assert labels(", ".join(f"2021-03-{day:02}" for day in range(1, 29)), MONDAY) == [
        f"{day} March 2021" for day in range(1, 9)
    ]


PIECES = (
    "last next this the first of in between from and to before since ago 0 999 29 31 2024 February May Friday "
    "week weekend decades years few summer half early , - yesterday el de hace días viernes marzo antes am 3. bis "
    "3月 十十日 上周 到 之前 年"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=12), st.sampled_from([1000, 2024, 8999]))
def test_mentions_are_ordered_slices_with_forward_periods(pieces, year):
    text, reached = " ".join(pieces), 0
    for mention in find_dates(text, MONDAY.replace(year=year)):
        assert reached <= mention.start < mention.end
        assert text[mention.start : mention.end] == mention.phrase
        assert mention.since < mention.until
        reached = mention.end


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2026-06-10", "2026-06-10T00:00:00+02:00"),
        (date(2026, 1, 10), "2026-01-10T00:00:00+01:00"),
        ("2026-06-10 09:00", "2026-06-10T09:00:00+02:00"),
        ("2026-06-10T09:00Z", "2026-06-10T09:00:00+00:00"),
        ("2026-06-10T09:00-05:00", "2026-06-10T09:00:00-05:00"),
        (datetime(2026, 6, 10, tzinfo=UTC), "2026-06-10T00:00:00+00:00"),
    ],
)
def test_parse_time(value, expected):
    assert parse_time(value, OSLO).isoformat() == expected


@pytest.mark.parametrize("value", ["soon", "2026-02-30", "0001-01-01", "9999-12-31", 17])
def test_an_unusable_time_is_named(value):
    with pytest.raises(InputError, match=str(value)):
        parse_time(value, OSLO)
