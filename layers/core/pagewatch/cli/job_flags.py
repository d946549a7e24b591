"""The options that set a job's settings, shared by add, edit, preview, import and watch."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import groupby
from typing import Any, Protocol

import click

from pagewatch.cli import digest_flag
from pagewatch.cli.step_flag import STEP_HELP, read_step
from pagewatch.domain.spelling import days, seconds, target, ungrouped
from pagewatch.errors import BadRequest
from pagewatch.lookup.digest_times import digest_line
from pagewatch.transfer.changes import Settings

# Most options come from the settings' own fields. These are not one setting each. With each is its help.
_FURTHER_OPTIONS = {
    "notification": {
        "--digest WHEN": 'One message for all changes: daily, weekly, "friday 17:00" or a cron line.',
        "--share-links": "Give each change a link that opens with no key.",
    },
    "schema": {"--product": "Track the name, price and availability of a product."},
    "conditions": {
        "--below [FIELD=]NUMBER...": "When the field, price by default, falls below this.",
        "--above [FIELD=]NUMBER...": "When it rises above this.",
        "--percent [FIELD=]NUMBER...": "When it moves by this percentage.",
        "--equals FIELD=VALUE...": "When the field takes this value.",
        "--in-stock": "When the product comes back into stock. With --below, both must hold.",
        "--record ID": "Apply these thresholds to one record only.",
    },
}
# What the command line adds to a setting's help, where it takes more than the API does.
_SPELLINGS = {
    "interval_seconds": "Such as 15m or 1d. 1h by default.",
    "timezone": "Also for --digest, which is local by default.",
    "retention_days": "Such as 90 or 1y.",
    "schema": "A file, or the JSON itself.",
    "body": "It implies --method POST.",
    "steps": "See below.",
}
_TEST_OF = {"below": "below", "above": "above", "percent": "percent_change", "equals": "equals", "in_stock": "equals"}
_IN_STOCK = {"field": "availability", "equals": "InStock"}
_PLACE = {"field", "record"}  # These parts of a condition say what it is about. The others are its tests.


class _SettingOption(click.Option):
    """`usage` is as in "--every --interval TIME". It ends in "..." if the option can be repeated."""

    def __init__(self, usage: str, description: str, setting: str, section: str) -> None:
        flags = [word for word in usage.split() if word.startswith("--")]
        takes = "".join(usage.split()[len(flags) :])
        names = [flags[0][2:].partition("/")[0].replace("-", "_"), *flags]
        if takes:
            kind = click.Choice(takes.split("|")) if "|" in takes else click.STRING
            super().__init__(names, type=kind, metavar=takes, multiple=takes.endswith("..."), help=description)
        else:
            super().__init__(names, is_flag=True, default=None, help=description)
        self.setting = self.name if self.name in ("digest", "share_links") else setting
        self.section = section


@cache
def _options() -> dict[str, _SettingOption]:
    """Made at first use, so that commands which take no settings do not wait for them to load."""
    from pagewatch.domain.job import JobOptions
    from pagewatch.domain.setting import Section, settings_of

    options = []
    for name, setting in sorted(settings_of(JobOptions).items(), key=lambda item: list(Section).index(item[1].section)):
        default = f"The default is {setting.default}." if setting.default and setting.kind != "flag" else None
        own = {setting.option: " ".join(filter(None, [setting.help, _SPELLINGS.get(name), default]))}
        for usage, description in (*own.items(), *_FURTHER_OPTIONS.get(name, {}).items()):
            options += [_SettingOption(usage, description, name, setting.section.value)] if usage else []
    return {str(option.name): option for option in options}


class Command(click.Command):
    """A command that takes every setting. They reach its function as keywords, for `read`."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *_options().values()]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        for section, members in groupby(options, lambda option: getattr(option, "section", "Options")):
            with formatter.section(section):
                formatter.write_dl([record for option in members if (record := option.get_help_record(ctx))])
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(STEP_HELP)


clear_option = click.option(
    "--clear", metavar="OPTION...", multiple=True, help="First return this to its default, as in --clear notify."
)


PageText = Callable[[Settings], str]
"""Fetches the text of the page that a job with these settings watches."""


class ApplyOptions(Protocol):
    def __call__(self, settings: Settings, page_text: PageText | None = None, /) -> Settings:
        """`page_text` is called only for an amount such as 1.300, whose meaning depends on the page's own numbers."""


def read(options: Mapping[str, Any]) -> ApplyOptions:
    """A function that lays the options over a job's settings. Repeatable options add to what is there."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    cleared = [_setting_called(name) for name in given.pop("clear", ())]
    for one, other in (("every", "cron"), ("product", "schema")):
        if one in given and other in given:
            raise BadRequest(f"Give --{one} or --{other}, not both.")
    cleared += ["cron", "timezone"] if "every" in given else ["interval_seconds"] if "cron" in given else []
    values = {
        _options()[name].setting: _READERS.get(name, lambda value: value)(value)
        for name, value in given.items()
        if _options()[name].setting != "conditions"
    }

    def apply(settings: Settings, page_text: PageText | None = None) -> Settings:
        flat = _without(cleared, settings)
        _drop_tests(flat, lambda _: cleared)
        for setting, value in _apply_to_targets(flat, values, cleared).items():
            flat[setting] = _added(flat.get(setting), value, setting)
        if "body" in given:
            flat.setdefault("method", "POST")
        if "variant" in given:
            flat.setdefault("schema", "product")
        if conditions := _conditions(given, lambda: page_text(_nested(flat)) if page_text else ""):
            had_both = _has_stock_and_limit(flat.get("conditions", []))
            _add_conditions(flat, conditions)
            is_new_pair = _has_stock_and_limit(conditions if had_both else flat["conditions"])
            if is_new_pair and "match" not in given:
                flat["conditions_match"] = "all"
        return _nested(flat)

    return apply


def _apply_to_targets(settings: Settings, values: Settings, cleared: list[str]) -> Settings:
    """Apply the values that concern the targets' digests and links, and return the others."""
    others, targets = dict(values), settings.get("notification")
    if "digest" in cleared and digest_flag.has_digest(targets):
        settings["notification"] = targets = digest_flag.without_digests(targets)
    if "share_links" in cleared and digest_flag.as_fields(targets):
        settings["notification"] = targets = digest_flag.without_share_links(targets)
    added = others.get("notification", [])
    has_cron = "cron" in settings or "cron" in values
    if line := others.pop("digest", None):
        timezone = others.get("timezone") if has_cron else others.pop("timezone", None)
        settings["notification"] = digest_flag.with_digest(targets, others.pop("notification", []), line, timezone)
    elif "timezone" in others and not has_cron and digest_flag.has_digest(targets):
        settings["notification"] = digest_flag.digests_in_zone(targets, others.pop("timezone"))
    if others.pop("share_links", None):
        others.pop("notification", None)
        settings["notification"] = digest_flag.with_share_links(settings.get("notification"), added)
    return others


def _setting_called(name: str) -> str:
    """The setting that --clear NAME means or, for a threshold's option, the test in a condition."""
    name = name.lstrip("-").replace("-", "_")
    setting_of = {name: option.setting for name, option in _options().items()}
    if name == "record" or name not in (*setting_of, *setting_of.values()):
        raise BadRequest(f'--clear cannot clear "{name}". It takes an option, such as notify or below, or conditions.')
    return _TEST_OF.get(name) or setting_of.get(name, name)


def _without(cleared: list[str], settings: Settings) -> Settings:
    """The settings that are not cleared. Each part of a group is a setting of its own, such as "ignore.patterns"."""
    flat = dict(settings)
    flat |= {f"ignore.{part}": value for part, value in (flat.pop("ignore", None) or {}).items()}
    if isinstance(site := flat.get("site"), dict):  # It stays when it has no parts, since it makes the job a site.
        flat |= {"site": {}} | {f"site.{part}": value for part, value in site.items()}
    return {name: value for name, value in flat.items() if {name, name.partition(".")[0]}.isdisjoint(cleared)}


def _nested(flat: Settings) -> Settings:
    """The settings with the parts of each group put together again, as the API takes them."""
    settings = {name: value for name, value in flat.items() if "." not in name}
    for name, value in flat.items():
        group, _, part = name.partition(".")
        if part:
            parts = settings.get(group)
            settings[group] = (parts if isinstance(parts, dict) else {}) | {part: value}
    return settings


def _added(old: Any, new: Any, setting: str) -> Any:
    if setting == "steps":  # The same step may be wanted twice, as in two clicks on "More".
        return [*(old or []), *new]
    if isinstance(new, tuple | list):
        kept = old if isinstance(old, list) else [] if old in (None, "inline") else [old]
        return kept + [item for item in new if item not in kept]
    if setting in ("fields", "cookies"):
        return (old or {}) | new
    if setting == "headers":
        replaced = {name.lower() for name in new}
        return {name: value for name, value in (old or {}).items() if name.lower() not in replaced} | new
    return new


def _conditions(given: Mapping[str, Any], page_text: Callable[[], str]) -> list[Settings]:
    conditions: list[Settings] = []
    for option in ("below", "above", "percent"):
        for text in given.get(option, ()):
            field, _, number = text.rpartition("=")
            conditions.append({"field": field.strip() or "price", _TEST_OF[option]: _amount(number, option, page_text)})
    for text in given.get("equals", ()):
        field, value = _pair(text, "=", "--equals FIELD=VALUE")
        typed = float(value) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", value) else value
        conditions.append({"field": field, "equals": {"true": True, "false": False}.get(value, typed)})
    if "in_stock" in given:
        conditions.append(_IN_STOCK)
    if "record" in given and not conditions:
        raise BadRequest("--record narrows --below, --above, --percent or --equals. Give one of those too.")
    return [condition | ({"record": given["record"]} if "record" in given else {}) for condition in conditions]


def _has_stock_and_limit(conditions: list[Settings]) -> bool:
    """Together they mean that the product can be bought at that price."""
    return any(_IN_STOCK.items() <= each.items() for each in conditions) and any("below" in each for each in conditions)


def _drop_tests(settings: Settings, tests_of: Callable[[Settings], Collection[str]]) -> None:
    """Take these tests out of each condition, and with them any condition that is left with none."""
    conditions = [
        {name: value for name, value in old.items() if name in _PLACE or name not in tests_of(old)}
        for old in settings.pop("conditions", [])
    ]
    if kept := [condition for condition in conditions if condition.keys() - _PLACE]:
        settings["conditions"] = kept


def _add_conditions(settings: Settings, conditions: list[Settings]) -> None:
    """A new threshold replaces the same test on the same field. A test of price or stock implies --product."""

    def replaced(old: Settings) -> set[str]:
        return {test for new in conditions if all(new.get(name) == old.get(name) for name in _PLACE) for test in new}

    _drop_tests(settings, replaced)
    settings["conditions"] = settings.get("conditions", []) + conditions
    about_product = all(condition["field"] in ("price", "availability") for condition in conditions)
    if about_product and not settings.keys() & {"schema", "fields", "prompt"}:
        settings["schema"] = "product"


def _amount(text: str, option: str, page_text: Callable[[], str]) -> float:
    from pagewatch.values.limits import read_limit
    from pagewatch.values.numbers import NUMBER, is_ambiguous

    depends_on_page = option != "percent" and any(is_ambiguous(number[0]) for number in re.finditer(NUMBER, text))
    evidence = page_text() if depends_on_page else ""
    try:
        return read_limit(text, evidence)
    except BadRequest as error:
        raise BadRequest(f"--{option}: {error.message}") from None


def _pair(text: str, mark: str, form: str) -> tuple[str, str]:
    """Split the text at the mark. The error leaves the text out, as it may be a secret."""
    name, found, value = text.partition(mark)
    if not (found and name.strip()):
        raise BadRequest(f"Write it as {form}.")
    return name.strip(), value.strip()


def headers(texts: tuple[str, ...]) -> dict[str, str]:
    return dict(_pair(text, ":", '--header "NAME: VALUE"') for text in texts)


def _cookies(texts: tuple[str, ...]) -> dict[str, str]:
    """Each text is one cookie, or a whole Cookie header as browsers copy it."""
    return dict(_pair(pair, "=", "--cookie NAME=VALUE") for text in texts for pair in text.split(";") if pair.strip())


def _login(text: str) -> dict[str, str]:
    username, _, password = text.partition(":")
    return {"username": username, "password": password}


def _page_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", ungrouped(text)):
        raise BadRequest("--max-pages takes a whole number, such as 5000.")
    return int(ungrouped(text))


def _days_to_keep(text: str) -> int:
    try:
        return days(text)
    except BadRequest as error:
        raise BadRequest(f"--keep: {error.message}") from None


def schema(text: str) -> Any:
    from pagewatch.transfer.files import load, read_file

    if text == "product":
        return text
    return load(text, "--schema") if text.lstrip().startswith("{") else load(read_file(text)[1], text)


_READERS: dict[str, Callable[[Any], Any]] = {
    "notify": lambda texts: [target(text) for text in texts],
    "digest": digest_line,
    "every": seconds,
    "keep": _days_to_keep,
    "site": lambda _: {},
    "max_pages": _page_count,
    "product": lambda _: "product",
    "field": lambda texts: dict(_pair(text, "=", "--field NAME=CSS") for text in texts),
    "schema": schema,
    "header": headers,
    "cookie": _cookies,
    "user": _login,
    "step": lambda texts: [read_step(text) for text in texts],
}
