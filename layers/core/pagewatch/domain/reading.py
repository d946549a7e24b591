"""The settings that say what is read from a page."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from pagewatch.domain.base import Json, Struct
from pagewatch.domain.setting import READ

MAX_SCHEMA_NESTING = 64

Expression = Annotated[str, Field(min_length=1, max_length=2000)]


class Ignore(Struct):
    selectors: list[Expression] = READ.setting(
        [], "Parts to ignore", "Leave out the parts that match this selector.", "--ignore CSS...", max_length=100
    )
    patterns: list[Expression] = READ.setting(
        [],
        "Text to ignore",
        "Leave out the text that matches this RE2 pattern.",
        "--ignore-pattern REGEX...",
        max_length=100,
    )


class TextSettings(Struct):
    """Which part of a document counts, as text."""

    selector: Expression | None = READ.setting(
        None, "Part of the page", "Only this part, by a CSS selector, an XPath or a JSONPath.", "--selector CSS"
    )
    ignore: Ignore | None = READ.setting(None, "Ignoring", "What to leave out of the comparison.", None)
    noise: Literal["on", "off"] = READ.setting(
        "on",
        "Built-in noise rules",
        "With them off, timestamps, counters and the like alert too.",
        choices={"on": "On", "off": "Off: compare exactly"},
    )
    scope: Literal["content", "page"] = READ.setting(
        "content",
        "Menus and footer",
        "Watch the content alone, or the whole page with its menus, masthead and footer.",
        choices={"content": "Do not alert", "page": "Alert too"},
    )
    rules_off: list[Annotated[str, Field(max_length=50)]] = READ.setting(
        [],
        "Noise rules to switch off",
        "Alert on what this noise rule hides. History names the rule.",
        "--rule-off RULE...",
        max_length=50,
    )

    def applies(self, rule: str) -> bool:
        """Whether this noise rule may keep a difference from alerting."""
        return self.noise == "on" and rule not in self.rules_off


class ReadSettings(TextSettings):
    """Everything that decides what is read from a document: its text, or fields and records."""

    # These are no columns of a spreadsheet, which cannot say what fields a job has.
    json_schema: dict[str, Any] | Literal["product"] | None = READ.setting(
        None,
        "JSON Schema",
        'The fields to track, with their types. "product" is a ready-made schema.',
        "--schema FILE",
        alias="schema",
    )
    prompt: str | None = READ.setting(
        None,
        "Prompt",
        "The fields to track, in words. It may need a language model.",
        is_column=False,
        min_length=1,
        max_length=4000,
    )
    fields: dict[str, Expression] | None = READ.setting(
        None, "Fields", "A selector for each field; a@href reads an attribute.", "--field NAME=CSS...", max_length=100
    )
    records: Expression | None = READ.setting(
        None, "Each item", "Each match is one record, with the fields inside it.", "--records CSS", is_column=False
    )
    key: str | None = READ.setting(
        None,
        "Field that identifies an item",
        "Records are matched by it. By default it is found.",
        "--key FIELD",
        is_column=False,
        min_length=1,
        max_length=200,
    )
    variant: str | None = READ.setting(
        None,
        "Variant",
        "Which variant of the product, such as M or Blue.",
        "--variant NAME",
        is_column=False,
        min_length=1,
        max_length=200,
    )

    @field_validator("json_schema")
    @classmethod
    def _storable(cls, schema: Json) -> Json:
        level = [schema]
        for _ in range(MAX_SCHEMA_NESTING):
            lists = [list(part.values()) if isinstance(part, dict) else part for part in level]
            level = [part for parts in lists if isinstance(parts, list) for part in parts]
        if level:
            raise ValueError(f"is nested more than {MAX_SCHEMA_NESTING} levels deep")
        return schema

    @property
    def tracks_fields(self) -> bool:
        return self.json_schema is not None or bool(self.prompt or self.fields)


class Ignored(Struct):
    """Something that a rule kept out of the comparison."""

    rule: str
    text: str
