"""Write pagewatch/values/cldr.json from Unicode's CLDR. `make -C layers/core cldr` fetches the data and runs this.

The table holds the few words that pagewatch needs, in each language that CLDR covers in full. Reading them from Babel
in each process would take hundreds of milliseconds.
"""

from __future__ import annotations

import json
import re
import shutil
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VALUES = Path(__file__).parent / "pagewatch" / "values"
DAY = 86_400
UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
WIDTHS = ("", "-short", "-narrow")
# The times that have a word of their own, as a unit and a number of steps back: "now", "yesterday", "last week".
NAMED = [("second", 0), ("day", 0), ("day", 1), ("day", 2), ("week", 0), ("week", 1), ("month", 0), ("month", 1)]
NAMED += [("year", 1)]
# A currency that was withdrawn before this day is no longer on pages.
OLDEST_CURRENCY = "2020"

# "und" is CLDR's root. The Romansh for "14 hours ago", "avant 14 h", is the French for "before 2 pm".
# The other languages have gaps or slips in their relative times.
LEFT_OUT = {"und", "rm", "gd", "ig", "pcm", "yo"}
# Each of these is a month or a time in one language, and a common word or a name in another.
ORDINARY_WORDS = {"api", "few", "led", "mac", "pro", "sat", "sub"}
ORDINARY_WORDS |= {"bara", "cora", "indi", "jana", "kal", "lani", "leo", "loni", "ma", "most", "no", "parson", "sad"}
# Pages also write these, and CLDR does not list them.
ALSO_WRITTEN: dict[str, dict[str, Any]] = {
    "ar": {"past": [["منذ", ""]]},
    "cs": {"named": {"právě teď": 0, "před chvílí": 0}},
    "da": {"past": [["", "siden"]], "named": {"lige nu": 0}},
    "de": {"named": {"gerade eben": 0, "soeben": 0}},
    "el": {"past": [["πριν", ""]]},
    "en": {"units": {"moment": 1, "moments": 1}, "named": {"just now": 0, "moments ago": 0, "seconds ago": 0}},
    "es": {"named": {"ahora mismo": 0, "justo ahora": 0, "hace un momento": 0}},
    "fr": {"units": {"instant": 1, "instants": 1}, "named": {"à l'instant": 0}},
    "hi": {"named": {"अभी-अभी": 0, "अभी अभी": 0}},
    "id": {"named": {"baru saja": 0}},
    "it": {"named": {"proprio ora": 0, "poco fa": 0}},
    "ja": {"units": dict.fromkeys(["ヶ月", "ヵ月", "カ月"], UNITS["month"]), "named": {"たった今": 0}},
    "ko": {"named": {"방금": 0, "방금 전": 0}},
    "nb": {"past": [["", "siden"]]},
    "nl": {"named": {"zojuist": 0}},
    "pl": {"named": {"przed chwilą": 0}},
    "pt": {"past": [["", "atrás"]], "named": {"agora mesmo": 0}},
    "ru": {
        "named": {"только что": 0, "минуту назад": 60, "час назад": 3600, "день назад": DAY}
        | {"неделю назад": UNITS["week"], "месяц назад": UNITS["month"], "год назад": UNITS["year"]}
    },
    "sv": {"past": [["", "sedan"]], "named": {"just nu": 0}},
    "th": {"named": {"เมื่อสักครู่": 0}},
    "tr": {"named": {"az önce": 0}},
    "uk": {"past": [["", "назад"]], "named": {"щойно": 0}},
    "vi": {"named": {"vừa xong": 0}},
    "zh": {"units": {"个小时": 3600, "個小時": 3600}, "past": [["", "以前"]], "named": {"刚刚": 0, "剛剛": 0}},
}


class Cldr:
    """The unpacked packages cldr-core, cldr-dates-full, cldr-numbers-full and cldr-units-full."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        levels = self.read("cldr-core/coverageLevels.json")["effectiveCoverageLevels"]
        modern = sorted(locale for locale, level in levels.items() if level == "modern")
        self.locales = [locale for locale in modern if locale.partition("-")[0] not in LEFT_OUT]

    def read(self, path: str) -> Any:
        return json.loads((self.folder / path).read_bytes())

    def of(self, locale: str, package: str, file: str) -> Any:
        return self.read(f"cldr-{package}-full/main/{locale}/{file}.json")["main"][locale]


def folded(text: str) -> str:
    """As `values/vocabulary.py` looks words up: in lower case, with plain spaces and apostrophes, and no last stop."""
    text = re.sub("[\u200b\u200e\u200f\u061c]", "", text).replace("’", "'")
    return " ".join(text.lower().split()).removesuffix(".")


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def add_months(language: dict[str, Any], calendar: Any) -> None:
    for context in ("format", "stand-alone"):
        for width, key in (("wide", "months"), ("abbreviated", "short_months")):
            for number, written in calendar["months"][context][width].items():
                name = re.sub("^d(?:e |')", "", folded(written))
                if re.search(r"[\d ]", name) or name in {*ORDINARY_WORDS, "now"} or len(name.encode()) < 3:
                    continue
                without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
                for spelling in [name, without_accents] if without_accents.isascii() else [name]:
                    language[key][spelling] = int(number)


def add_weekdays(language: dict[str, Any], calendar: Any) -> None:
    names = (name for width in ("wide", "abbreviated") for name in calendar["days"]["format"][width].values())
    language["weekdays"] = sorted({*language.get("weekdays", ()), *map(folded, names)})


def add_units(language: dict[str, Any], units: Any) -> None:
    for width in ("long", "short", "narrow"):
        for unit, seconds in UNITS.items():
            for key, pattern in units[width].get(f"duration-{unit}", {}).items():
                if "-count-" in key and pattern.startswith("{0}") and has_letters(word := folded(pattern[3:])):
                    language["units"].setdefault(word, seconds)


def add_relative_times(language: dict[str, Any], fields: Any) -> None:
    for unit, steps in NAMED:
        name = folded(fields[unit].get(f"relative-type-{-steps}", ""))
        if name and name not in ORDINARY_WORDS:
            language["present" if not steps else "named"].setdefault(name, UNITS[unit] * (steps or 1))
    for width in WIDTHS:
        for direction in ("past", "future"):
            patterns = [
                (pattern, seconds, plural)
                for unit, seconds in UNITS.items()
                for plural, pattern in fields[unit + width][f"relativeTime-type-{direction}"].items()
            ]
            add_patterns(language, direction, patterns)


def add_patterns(language: dict[str, Any], direction: str, patterns: list[tuple[str, int, str]]) -> None:
    """Split "{0} hours ago" into the unit "hours" and the frame ("", "ago"), so that any unit fits any frame.

    A pattern that cannot be split so is kept whole, as a frame with its unit.
    """
    counted = []
    for pattern, seconds, plural in patterns:
        before, count, after = map(folded, pattern.partition("{0}"))
        if not count and direction == "past":  # Arabic and Hebrew have words for "two hours ago".
            language["named"][before] = seconds * (2 if plural.endswith("two") else 1)
        elif (
            count and (has_letters(before) or not before) and "(" not in before
        ):  # Without a word, "-3 h" is any negative number.
            counted.append((before, after, seconds))
    for before, after, seconds in counted:
        alike = [(other, unit) for opening, other, unit in counted if opening == before]
        ending = shared_ending(after, alike)
        word = folded(after.removesuffix(ending))
        if len({unit for _, unit in alike}) > 1 and word and (before or ending):
            language["units"].setdefault(word, seconds)
            language[direction].append([before, ending])
        elif after and after not in language["units"]:
            language[direction].append([before, after, seconds])


def shared_ending(after: str, alike: list[tuple[str, int]]) -> str:
    """The longest ending that `after` shares with the patterns of most units. Where it has spaces, whole words."""
    for at in range(1, len(after)):
        ending = after[at:]
        units = {unit for other, unit in alike if other.endswith(ending)}
        is_a_word = after[at - 1] == " " or (" " not in after and after[at].isalpha() and ord(after[at]) >= 0x900)
        if is_a_word and len(units) >= len(UNITS) - 2:
            return ending
    return ""


def drop_misleading_frames(language: dict[str, Any]) -> None:
    """Narrow forms leave words out. Alone, the "för" of "för 3 dagar sedan" means "for", as in "for 3 days"."""
    for direction in ("past", "future"):
        openings = {before for before, after, *_ in language[direction] if before and after}
        language[direction] = [frame for frame in language[direction] if frame[1] or frame[0] not in openings]
    ahead = {after.rpartition(" ")[2] for _, after, *_ in language["future"] if after}
    language["past"] = [frame for frame in language["past"] if frame[1].rpartition(" ")[2] not in ahead]


def languages(cldr: Cldr) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = defaultdict(
        lambda: (
            {key: {} for key in ("months", "short_months", "units", "named", "present")} | {"past": [], "future": []}
        )
    )
    for locale in cldr.locales:
        language = found[locale.partition("-")[0]]
        calendar = cldr.of(locale, "dates", "ca-gregorian")["dates"]["calendars"]["gregorian"]
        add_months(language, calendar)
        add_weekdays(language, calendar)
        add_units(language, cldr.of(locale, "units", "units")["units"])
        add_relative_times(language, cldr.of(locale, "dates", "dateFields")["dates"]["fields"])
    for language in found.values():
        drop_misleading_frames(language)
    for code, additions in ALSO_WRITTEN.items():
        for key, more in additions.items():
            found[code][key] = found[code][key] + more if isinstance(more, list) else found[code][key] | more
    for language in found.values():
        language["short_months"] = {k: v for k, v in language["short_months"].items() if k not in language["months"]}
        for direction in ("past", "future"):
            language[direction] = sorted(set(map(tuple, language[direction])))
    return found


def currencies_in_use(cldr: Cldr) -> Iterator[tuple[str, str]]:
    """Each region with the code of each of its currencies."""
    regions = cldr.read("cldr-core/supplemental/currencyData.json")["supplemental"]["currencyData"]["region"]
    for region, history in regions.items():
        for code, use in (item for entry in history for item in entry.items()):
            if use.get("_tender") != "false" and use.get("_to", "9999") >= OLDEST_CURRENCY:
                yield region, code


def currencies(cldr: Cldr) -> dict[str, list[str]]:
    """Each code with its signs: those of English, and those of the countries that pay with it."""
    in_use = list(currencies_in_use(cldr))
    likely = cldr.read("cldr-core/supplemental/likelySubtags.json")["supplemental"]["likelySubtags"]
    signs: dict[str, set[str]] = {code: set() for _, code in in_use}
    for locale in cldr.locales:
        home = likely.get(locale, locale).rpartition("-")[2]
        names = cldr.of(locale, "numbers", "currencies")["numbers"]["currencies"]
        for code in {code for region, code in in_use if region == home or locale == "en"} & set(names):
            written = (sign for key, sign in names[code].items() if key.startswith("symbol"))
            signs[code] |= {re.sub("[\u200b\u200e\u200f]", "", sign).replace("\u202f", " ") for sign in written}
    return {code: sorted(found - {code, ""}) for code, found in signs.items()}


def main(folder: Path) -> None:
    cldr = Cldr(folder)
    version = cldr.read("cldr-core/package.json")["version"]
    source = f"Unicode CLDR {version}, under LICENSE.unicode. Written by layers/core/make_cldr_table.py."

    def lines(table: dict[str, Any]) -> str:
        """One entry a line, so that a new release of CLDR gives a diff that can be read."""
        compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
        return ",\n".join(f'"{key}":{compact(table[key])}' for key in sorted(table))

    parts = f'"currencies":{{\n{lines(currencies(cldr))}\n}},\n"languages":{{\n{lines(languages(cldr))}\n}}'
    (VALUES / "cldr.json").write_text(f'{{"source":"{source}",\n{parts}}}\n', encoding="utf-8")
    shutil.copy(folder / "cldr-core" / "LICENSE", VALUES / "LICENSE.unicode")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
