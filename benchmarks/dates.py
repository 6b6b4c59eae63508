"""How many of the dates in a text are found and resolved rightly, in each language?

python -m benchmarks.dates FOLDER [--half study|test] [--misses]

FOLDER holds the DateTimeModel cases of Microsoft's Recognizers-Text (Specs/DateTime), as English.json.xz and so on.
A hash of each text puts it in one of two halves. The test half is kept back: look only at its totals.

Recall is over days and runs of days. A date that is found in a time of day must be its day, and one that is found in
a duration, in a repeat or where a case has nothing is wrong. Left out are cases with no time of saying, and the types
of expression in `is_left_out`.
"""

import argparse
import hashlib
import json
import lzma
import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from keepsay._text.dates import DateMention, find_dates

DAY = timedelta(days=1)
KINDS = ("date", "daterange")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("study", "test"), default="test")
    parser.add_argument("--misses", action="store_true", help="print each case of the study half that went wrong")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.json.xz"))
    if not files:
        parser.error(f"{arguments.folder} holds no .json.xz files.")
    if arguments.misses and arguments.half == "test":
        parser.error("The test half is kept back. Add --half study.")
    print("| Language | Precision | Recall, days | Recall, runs of days |\n|---|---|---|---|")
    for file in files:
        counts = Counter()
        for case in json.loads(lzma.decompress(file.read_bytes())):
            if "Context" in case and half_of(case["Input"]) == arguments.half:
                counts += score(case, show=arguments.misses)
        shares = (share(counts[f"right {name}"], counts[name]) for name in ("found", *KINDS))
        print(f"| {file.name.partition('.')[0]} | {' | '.join(shares)} |")


def half_of(text: str) -> str:
    return "test" if hashlib.sha256(text.encode()).digest()[0] % 2 else "study"


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} of {whole}" if whole else "none"


def score(case: dict, *, show: bool) -> Counter:
    said = datetime.fromisoformat(case["Context"]["ReferenceDateTime"][:19]).replace(tzinfo=UTC)
    found = find_dates(case["Input"], said)
    counts, right = Counter(), set()
    for result in case["Results"]:
        readings = (result.get("Resolution") or {}).get("values", [])
        start, end = result.get("Start", 0), result["End"] + 1
        inside = [mention for mention in found if mention.start < end and start < mention.end]
        if any(map(is_left_out, readings)):
            found = [mention for mention in found if mention not in inside or mention in right]
            continue
        readings = [each for each in readings if any(day_of(each, name) for name in ("value", "start", "end"))]
        hits = {mention for mention in inside if any(agrees(mention, each, end - start) for each in readings)}
        right |= hits
        if readings and (kind := readings[0]["type"]) in KINDS:
            counts.update({kind: 1, f"right {kind}": bool(hits)})
            if show and not hits and kind == "date":
                print(f"  missed {result['Text']!r}")
    counts.update({"found": len(found), "right found": len(right)})
    for mention in set(found) - right if show else ():
        print(f"  wrong {mention.phrase!r} = {mention.label} on {said:%a %F}, in {case['Input']!r}")
    return counts


def is_left_out(reading: dict) -> bool:
    """Days with no month, weeks of a month, working days, fiscal and school years, and modifiers such as "early"."""
    is_modified = reading.get("Mod") not in (None, "before", "after", "since")
    return is_modified or bool(re.search(r"XXXX-XX-|-\d\d-W|BD|^[FS]Y", reading.get("timex", "")))


def day_of(reading: dict, name: str) -> date | None:
    try:
        return date.fromisoformat(reading.get(name, "")[:10])
    except ValueError:
        return None


def agrees(mention: DateMention, reading: dict, length: int) -> bool:
    """A case lists both readings of a date with no year, so either counts: this does not measure tense."""
    first, stop = mention.since.date(), mention.until.date()
    day, start, end = (day_of(reading, name) for name in ("value", "start", "end"))
    if day:
        # "Three weeks ago" is one day to the cases and about a week to us, which counts if we read the whole phrase.
        return first <= day < stop and (stop - first == DAY or len(mention.phrase) >= length)
    if reading["type"] == "datetimerange":
        return stop - first == DAY and first in (start, end)
    if start and end:
        # The cases end "from May to July" where July starts, and leave today out of "the next three days".
        last = stop - DAY
        last_unit = (last.replace(day=1), last.replace(month=1, day=1)) if reading["timex"].startswith("(") else ()
        return abs(first - start) <= DAY and (abs(stop - end) <= DAY or (stop.day == 1 and end in last_unit))
    if start:
        return abs(first - start) <= DAY and (mention.open_ended or mention.label.startswith("since"))
    return mention.open_ended and abs(stop - end) <= DAY


if __name__ == "__main__":
    main()
