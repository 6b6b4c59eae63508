"""Writes the table of other languages' date words: python scripts/date_locales.py

The words are those of the Unicode CLDR. Babel has its calendar names and counted times, and dateparser has its
named times, such as "yesterday". Loading either library would slow every start, so Keepsay ships this table instead.
"""

import json
from importlib import import_module
from pathlib import Path

from babel import Locale

TABLE = Path(__file__).parents[1] / "src/keepsay/_text/dates/locales.json"
LOCALES = {"es": ["es"], "de": ["de"], "fr": ["fr"], "pt": ["pt"], "zh": ["zh", "zh-Hant"], "ja": ["ja"]}
UNITS = ("day", "week", "month", "year")


def words_of(name: str) -> dict[str, dict]:
    locale = Locale.parse(name, sep="-")
    months, weekdays = locale.months["format"], locale.days["format"]
    found = {
        "months": {word: number for number, word in months["wide"].items()},
        "short_months": {word.rstrip("."): number for number, word in months["abbreviated"].items()},
        "weekdays": {word: number for number, word in weekdays["wide"].items()},
        "named": dict(named_times(name)),
        "units": {},
        "sides": {},
    }
    for side, sign in (("past", -1), ("future", 1)):
        # "hace {0} días" and "{0}天前" each hold a unit, and a word for the side, which all units share.
        forms = {form: unit for unit in UNITS for form in locale._data["date_fields"][unit][side].values()}
        first = next(iter(forms))
        shared = first.partition("{0}")[0] or first[-1]
        found["sides"][shared.strip()] = sign
        found["units"] |= {form.replace(shared, "").replace("{0}", "").strip(): unit for form, unit in forms.items()}
    return found


def named_times(name: str):
    data = import_module(f"dateparser.data.date_translation_data.{name}").info
    for meaning, phrases in data["relative-type"].items():
        count, unit = meaning.removeprefix("in ").removesuffix(" ago").split()
        if unit in UNITS:
            yield from ((phrase, [unit, int(count) * (-1 if meaning.endswith("ago") else 1)]) for phrase in phrases)


def table() -> str:
    languages = {}
    for language, names in LOCALES.items():
        merged = languages[language] = {}
        for name in names:
            for kind, words in words_of(name).items():
                merged.setdefault(kind, {}).update(words)
    blocks = (
        f'  "{language}": {{\n'
        + ",\n".join(f'    "{kind}": {json.dumps(words, ensure_ascii=False)}' for kind, words in kinds.items())
        + "\n  }"
        for language, kinds in languages.items()
    )
    return "{\n" + ",\n".join(blocks) + "\n}\n"


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")
