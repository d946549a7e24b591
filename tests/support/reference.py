"""Writes the manual's reference tables from the code's own descriptions: `python -m tests.support.reference`.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is a key of `TABLES`.
"""

import inspect
import re
from pathlib import Path

import click
import yaml

from pagewatch.cli import job_flags
from pagewatch.cli.app import pagewatch
from pagewatch.domain.diff_api import DiffRequest
from pagewatch.domain.job import JobOptions
from pagewatch.domain.roles import WATCH_ACCESS
from pagewatch.domain.scrape_api import ScrapeRequest
from pagewatch.domain.setting import Section, settings_of
from pagewatch.domain.watch_api import ACTIONS
from pagewatch.settings import PREFIX, Settings

ROOT = Path(__file__).parents[2]
ROLE_MARKS = {"viewer": "°", "admin": "†"}
MARKED = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.S)


def table(headings, rows):
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    lines += ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(lines) + "\n"


def code(names):
    return " ".join(f"`{name}`" for name in names)


def prose(text, owner):
    """The first paragraph of a description, on one line, with the marks that markdown would act on escaped."""
    if not text:
        raise ValueError(f"{owner} has no description, which the manual is made from.")
    line = " ".join(inspect.cleandoc(text).partition("\n\n")[0].split())
    return re.sub(r"`[^`]*`|([*<])", lambda found: f"\\{found[1]}" if found[1] else found[0], line)


def with_default(text, default):
    return f"{text} Default: `{'true' if default is True else default}`." if default else text


def job_settings():
    options = job_flags.Command("add", add_help_option=False).get_params(click.Context(pagewatch))

    def row(name, setting):
        flags = [each.opts[0] for each in options if each.setting == name]
        others = [f"`{value}`" for value in setting.choices if value != setting.default]
        meaning = with_default(prose(setting.help, name), setting.default)
        return [code([name, *flags]), f"{meaning} Or {', '.join(others)}." if others else meaning]

    settings = settings_of(JobOptions).items()
    return "\n".join(
        table([section.value, "Meaning"], [row(name, each) for name, each in settings if each.section is section])
        for section in Section
    )


def actions():
    rows = []
    for model in dict.fromkeys(ACTIONS.values()):
        names = [name for name in ACTIONS if ACTIONS[name] is model]
        is_settings = issubclass(model, JobOptions)
        own = [name for name in model.model_fields if not (is_settings and name in JobOptions.model_fields)]
        takes = code(model.model_fields[name].alias or name for name in own if name != "action")
        shown = " ".join(f"`{name}`{ROLE_MARKS.get(WATCH_ACCESS[name].role, '')}" for name in names)
        rows.append([shown, prose(model.__doc__, names[0]), f"{takes} and settings" if is_settings else takes])
    return table(["Action", "Does", "Takes"], rows)


def fields_of(model):
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    return table(
        ["Field", "Meaning"], [[code([name]), prose(field.description, name)] for name, field in fields.items()]
    )


def commands():
    def rows(group, prefix):
        for name, command in group.commands.items():
            context = click.Context(command)
            arguments = [each for each in command.params if isinstance(each, click.Argument)]
            usage = " ".join(
                [prefix + name, *(piece for each in arguments for piece in each.get_usage_pieces(context))]
            )
            options = [each.opts[0] for each in command.params if each not in arguments and each.opts != ["--json"]]
            settings = " and settings" if isinstance(command, job_flags.Command) else ""
            takes = (code(options) + settings).removeprefix(" and ")
            yield [f"`{usage}`", prose(command.help, name), takes]
            if isinstance(command, click.Group):
                yield from rows(command, f"{prefix}{name} ")

    return table(["Command", "Does", "Takes"], rows(pagewatch, ""))


def template():
    return (ROOT / "template.yaml").read_text("utf-8")


def parameters():
    """Read as plain text, since CloudFormation's tags mean nothing to YAML."""
    return yaml.load(template(), yaml.BaseLoader)["Parameters"]


def parameter_of_each_variable():
    """For the variables that the operator sets, and that the template gives a parameter's value."""
    pairs = re.findall(rf"^ +{PREFIX}(\w+): .*?!Ref (\w+)", template(), re.M)
    described = {name for name, field in Settings.model_fields.items() if field.description}
    known = parameters()
    return {name.lower(): parameter for name, parameter in pairs if name.lower() in described and parameter in known}


def variables():
    parameter_of, rows = parameter_of_each_variable(), []
    for name, field in Settings.model_fields.items():
        variable = PREFIX + name.upper()
        if field.description or f"{variable}:" not in template():  # The others are the template's own wiring.
            names = [variable, *([parameter_of[name]] if name in parameter_of else [])]
            rows.append([code(names), with_default(prose(field.description, variable), field.default)])
    return table(["Variable, and parameter", "Meaning"], rows)


def other_parameters():
    listed = set(parameter_of_each_variable().values())
    rows = [
        [code([name]), with_default(prose(parameter.get("Description"), name), parameter.get("Default"))]
        for name, parameter in parameters().items()
        if name not in listed
    ]
    return table(["Parameter", "Meaning"], rows)


TABLES = {
    "job settings": job_settings,
    "actions": actions,
    "diff request": lambda: fields_of(DiffRequest),
    "scrape request": lambda: fields_of(ScrapeRequest),
    "commands": commands,
    "variables": variables,
    "parameters": other_parameters,
}


def current_pages():
    """Each page that has a generated table, as it should be."""
    pages = {path: path.read_text("utf-8") for path in sorted((ROOT / "docs").rglob("*.md"))}
    return {
        path: MARKED.sub(lambda found: f"{found[1]}{TABLES[found[2]]()}{found[3]}", text)
        for path, text in pages.items()
        if MARKED.search(text)
    }


if __name__ == "__main__":
    for path, text in current_pages().items():
        path.write_text(text, "utf-8")
