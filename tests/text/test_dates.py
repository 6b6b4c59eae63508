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


PIECES = (
    "last next this the first of in between from and to before since ago 0 999 29 31 2024 February May Friday "
    "week weekend decades years few summer half early , - yesterday"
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
