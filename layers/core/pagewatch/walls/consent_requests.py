"""Find the signs that a page asks for consent to tracking, with or without a subscription as the other choice."""

from __future__ import annotations

import re

from pagewatch.noise.regions.consent import BUTTONS, is_about_cookies, is_answer
from pagewatch.page.html.model import Element, Model
from pagewatch.values.money import has_amount
from pagewatch.walls.wall_words import CONSENT_PURPOSES, compiled, search

_MAX_CONTROLS = 40
_CONTROLS = f"{BUTTONS}, a[href*=consent i], a[href*=accept i]"
# Markup is written in English whatever the language of the page.
_CONSENT_NAME = re.compile(r"consent|cookie.?wall|privacy.?(?:wall|gate)|contentpass|sp.message|\b(?:gdpr|cmp|tcf)\b")
_CONSENT_ADDRESS = re.compile(
    r"/(?:(?:cookie|collect)?[-_]?consent|cookie[-_]?wall|privacy[-_]?(?:wall|gate))(?:[/.]|$)"
)
_ACCEPT_NAME = re.compile(r"accept|agree")
_NAMING = ("id", "class", "name", "value", "action", "href", "onclick", "data-testid", "data-action")


def speaks_of_consent(text: str) -> bool:
    """Whether a text in lower case says what cookies are used for, or has two of the words that such a text has."""
    return is_about_cookies(text) or len({*compiled(f"cookie|{CONSENT_PURPOSES.strip()}").findall(text.encode())}) > 1


def speaks_of_cookies(text: str) -> bool:
    return "cookie" in text or "tracking" in text or is_about_cookies(text)


def is_consent_address(url: str) -> bool:
    """Whether the host or a whole part of the path is named for consent, as an article on the subject is not."""
    return bool(_CONSENT_ADDRESS.search(url.partition("?")[0].lower()))


def offers_no_ads(text: str) -> bool:
    """Whether a text in lower case sets a price against advertising or tracking."""
    return has_amount(text) and bool(search(CONSENT_PURPOSES, text))


def has_a_choice(model: Model) -> bool:
    return bool(_controls(model)) or has_an_answer(model)


def has_an_answer(model: Model) -> bool:
    """Whether a control in the content accepts or refuses, going by its label or its markup."""
    controls, links = _controls(model), model.select_in_content("a[href]")[:_MAX_CONTROLS]
    return bool(_ACCEPT_NAME.search(_names(controls))) or any(map(is_answer, controls + links))


def has_consent_markup(model: Model) -> bool:
    """Whether a control in the content, or its form, is named for consent."""
    forms = model.select("form, form input[type=hidden i]")[:_MAX_CONTROLS]
    return bool(_CONSENT_NAME.search(_names(_controls(model) + forms)))


def _controls(model: Model) -> list[Element]:
    return model.select_in_content(_CONTROLS)[:_MAX_CONTROLS]


def _names(elements: list[Element]) -> str:
    return " ".join(element.get(name) for element in elements for name in _NAMING).lower()
