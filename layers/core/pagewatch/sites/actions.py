"""Tell a link that does something, such as signing out or filling a cart, from one that leads to a page.

Without credentials, a request can do little unless it names what to act on, and a manual has pages called "delete" and
"logout". So a verb counts only together with an id. With credentials, the verb is enough.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from pagewatch.sites.action_words import (
    AMBIGUOUS,
    ARTICLES,
    CARTS,
    HARMFUL,
    HARMFUL_ICONS,
    LEAVE,
    MANUALS,
    PUT_IN_CART,
    SIGN_OUT,
    words_of,
)

_MAX_COMMAND_WORDS = 4
_MAX_ICON_PARTS = 4
_VERBS = HARMFUL | AMBIGUOUS
_EXTENSION = re.compile(r"\.[a-z]{2,6}$|;.*", re.IGNORECASE)
_ID = re.compile(r"\d+|(?=.*\d)[\da-f-]{12,}|(?=.*\d[a-z]+\d)[\w=]{10,}|.+@.+", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_NAMES_COMMAND = re.compile(r"\w*(?:action|aktion|accion|acao|azione)|a|act|do|op|cmd|command|task|mode|func|route|r")
_NAMES_SEARCH = re.compile(r"q|s|query|search|tag|term|keywords?|highlight|next|return\w*|redirect\w*")
_NAMES_OBJECT = re.compile(r"\w*(?:id|token|key|code|hash|mail|user|item|product|sku|post)s?|id\w+")
_NAMES_VIEW = re.compile(r"p|pg|pag\w*|seite|offset|start|limit|sort\w*|order\w*|view|tabs?|v|version|lang\w*|hl|year")

_METHOD = re.compile(r"data-(?:\w+-)?(?:method|verb)")
_SENDS = re.compile(r"(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)")
_ASKS_FIRST = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)
_BUTTON = re.compile(r"btn|button", re.IGNORECASE)
_DANGER = re.compile(r"danger|destructive|delete|remove|add[_-]?to[_-]?(?:cart|basket)", re.IGNORECASE)
_FORM_TOKEN = re.compile(r"[?&;](?:_wpnonce|sesskey|authenticity_token|form_key|_?csrf(?:_?token)?)=")
_NAMES_SIGNATURE = re.compile(r"\w*(?:hash|token|nonce|auth|key|sesc)")


class Action(NamedTuple):
    reason: str
    """A sentence for the preview."""
    word: str = ""
    """The verb, where that is all the evidence, so that the address may well be a page about it."""
    signs_out: bool = False
    is_of_link: bool = False
    """Only this link acts. Another link may lead to a page at the same address."""


_SIGNS_OUT = Action("It looks as if it signs out.", signs_out=True)


@lru_cache(maxsize=4096)
def action_in_address(address: str, has_credentials: bool, given_depth: int = 0) -> Action | None:
    """The first `given_depth` folders are the site's own address, so their names are no commands."""
    parts = urlsplit(address)
    path = parts.path + parts.fragment.removeprefix("!")
    segments = [_EXTENSION.sub("", unquote(segment)) for segment in path.split("/") if segment]
    query = [(name.lower(), value) for name, value in parse_qsl(parts.query, keep_blank_values=True)]
    for at in range(given_depth, len(segments)):
        if action := _action_in_segment(segments, at, query, has_credentials):
            return action
    is_cart = any("".join(words_of(segment)) in CARTS for segment in segments)
    has_id = bool(query) and any(_is_id(segments, at) for at in range(given_depth, len(segments)))
    for name, value in query:
        if action := _action_in_parameter(name, value, query, has_credentials, is_cart=is_cart, has_id=has_id):
            return action
    return None


def action_in_markup(link: LexborNode, has_credentials: bool) -> Action | None:
    attributes = {name: value or "" for name, value in link.attributes.items()}
    for name, value in attributes.items():
        if _SENDS.fullmatch(name) or (_METHOD.fullmatch(name) and value.lower() in ("post", "put", "patch", "delete")):
            return Action(f"Its link sends a request that changes something ({name}).", is_of_link=True)
    handler, classes = attributes.get("onclick", ""), attributes.get("class", "")
    if _ASKS_FIRST.search(handler) or any("confirm" in name for name in attributes):
        return Action("Its link asks for confirmation.")
    if ".submit(" in handler:
        return Action("Its link sends a form.", is_of_link=True)
    href = attributes.get("href", "")
    if has_credentials and _FORM_TOKEN.search(href):
        return Action("Its link carries a form's token.", is_of_link=True)
    is_button = bool(_BUTTON.search(f"{classes} {attributes.get('role', '')}"))
    if link.tag != "a" or not (is_button or has_credentials):
        return None
    label = _label(link, attributes)
    if has_credentials and not label and (action := _action_in_icon(link, href)):
        return action
    return _action_in_label(label, href, classes if is_button else None, has_credentials)


def _action_in_icon(link: LexborNode, href: str) -> Action | None:
    """A link that is only an icon has no words but the names that its markup gives it, such as `fa-sign-out`."""
    for node in link.css("*")[:_MAX_ICON_PARTS]:
        files = (node.attrs.get(name) or "" for name in ("src", "xlink:href", *["href"] * (node.tag == "use")))
        names = [re.split(r"[/#]", file)[-1].partition(".")[0] for file in files]
        for name in [*names, *" ".join(node.attrs.get(each) or "" for each in ("class", "id", "data-icon")).split()]:
            if _anywhere(words := words_of(name), SIGN_OUT):
                return _SIGNS_OUT
            if _anywhere(words, HARMFUL_ICONS) and _has_object(href):
                return Action(f'Its link is the icon "{name[:40]}".', is_of_link=True)
    return None


def _has_arguments(href: str) -> bool:
    query = href.partition("#")[0].partition("?")[2]
    return any(not _NAMES_VIEW.fullmatch(name.lower()) for name, _ in parse_qsl(query))


def _has_object(href: str) -> bool:
    return _has_arguments(href) or any(map(_ID.fullmatch, href.partition("#")[0].partition("?")[0].split("/")))


def _action_in_label(label: str, href: str, button_classes: str | None, has_credentials: bool) -> Action | None:
    words, is_button = words_of(label), button_classes is not None
    whole, verb = "".join(words), _leading(words, HARMFUL)
    if has_credentials and (_leading(words, SIGN_OUT) or whole in LEAVE):
        return _SIGNS_OUT
    query, has_object = href.partition("#")[0].partition("?")[2], _has_object(href)
    is_dangerous = bool(button_classes and _DANGER.search(button_classes))
    if has_credentials and is_button:
        acts = bool(verb or _leading(words, AMBIGUOUS)) or is_dangerous or _has_arguments(href)
    elif has_credentials:
        is_signed = any(_NAMES_SIGNATURE.fullmatch(name.lower()) for name, _ in parse_qsl(query))
        is_command = bool(verb) or whole in AMBIGUOUS or (is_signed and bool(_leading(words, AMBIGUOUS)))
        acts = whole in HARMFUL or (has_object and is_command)
    else:
        acts = verb in PUT_IN_CART or (has_object and (bool(verb) or is_dangerous))
    reason = f'Its {"button" if is_button else "link"} says "{label[:40]}".' if label else "Its link is a button."
    return Action(reason, verb if not has_object else "", is_of_link=True) if acts else None


def _label(link: LexborNode, attributes: dict[str, str]) -> str:
    if label := " ".join(link.text().split()) or attributes.get("aria-label") or attributes.get("title"):
        return label
    picture = link.css_first("img[alt]")
    return (picture.attrs.get("alt") or "") if picture else ""


def _action_in_segment(
    segments: list[str], at: int, query: list[tuple[str, str]], has_credentials: bool
) -> Action | None:
    words = words_of(segments[at])
    whole, is_last = "".join(words), at == len(segments) - 1
    is_sign_out = _anywhere(words, SIGN_OUT) or (at > 0 and segments[at - 1].lower() + whole in SIGN_OUT)
    if has_credentials and (is_sign_out or (whole in LEAVE and is_last)):
        return _SIGNS_OUT
    if at and whole in _VERBS and "".join(words_of(segments[at - 1])) in CARTS:
        whole, verb = "addtocart", whole
    elif not (verb := _anywhere(words, HARMFUL) or _leading(words, AMBIGUOUS)):
        return None
    follows_id = at > 0 and _is_id(segments, at - 1)
    precedes_id = not is_last and _is_id(segments, at + 1)
    has_argument = is_last and _names_an_object(query)
    if whole in HARMFUL:
        has_object = follows_id or precedes_id or has_argument
    elif verb in HARMFUL:
        has_object = has_argument or (has_credentials and (follows_id or precedes_id))
    else:
        is_applied = (follows_id and is_last and whole == verb) or has_argument
        return _says(segments[at]) if has_credentials and is_applied else None
    if has_object:
        return _says(segments[at])
    return _says(segments[at], verb) if has_credentials else None


def _action_in_parameter(
    name: str, value: str, query: list[tuple[str, str]], has_credentials: bool, *, is_cart: bool, has_id: bool
) -> Action | None:
    name_words = words_of(name)
    if len(name_words) == 2 and CARTS.intersection(name_words) and _VERBS.intersection(name_words):
        return _says(name)
    # A framework may put a whole path into one parameter, as in `route=account/logout`.
    value_words = [] if _NAMES_SEARCH.fullmatch(name) else words_of(value)
    if has_credentials and (_anywhere(name_words, SIGN_OUT) or _anywhere(value_words, SIGN_OUT)):
        return _SIGNS_OUT
    command = value_words if _NAMES_COMMAND.fullmatch(name) else []
    if has_credentials and "".join(command) in LEAVE:
        return _SIGNS_OUT
    is_applied = is_cart or (has_credentials and (has_id or _names_an_object(query)))
    if _anywhere(command, _VERBS if is_applied else HARMFUL):
        return _says(f"{name}={value}")
    if (is_cart or _names_an_object(query)) and "".join(command) in ("add", "buy", "del"):
        return _says(f"{name}={value}")
    is_applied = is_cart or (has_credentials and bool(_ID.fullmatch(value)) and not _YEAR.fullmatch(value))
    # A site signs a link so that no other site can make a visitor follow it, which a mere page does not need.
    is_signed = has_credentials and any(_NAMES_SIGNATURE.fullmatch(other) for other, _ in query)
    is_command = _leading(name_words, HARMFUL) or ((is_applied or is_signed) and "".join(name_words) in AMBIGUOUS)
    return _says(name) if is_command else None


def _says(text: str, word: str = "") -> Action:
    return Action(f'Its address says "{text[:40]}".', word)


def _is_id(segments: list[str], at: int) -> bool:
    """A date is none, and nor is a manual's version."""
    is_dated = any(_YEAR.fullmatch(segment) for segment in segments[max(at - 2, 0) : at + 1])
    is_version = at > 0 and segments[at - 1].lower() in MANUALS and len(segments[at]) <= 2
    return bool(_ID.fullmatch(segments[at])) and not is_dated and not is_version


def _names_an_object(query: list[tuple[str, str]]) -> bool:
    return any(
        _NAMES_OBJECT.fullmatch(name) or (_ID.fullmatch(value) and not value.isdigit() and not _NAMES_VIEW.match(name))
        for name, value in query
    )


def _leading(words: list[str], phrases: frozenset[str]) -> str:
    """The longest of the phrases that a short command starts with. A title is no command."""
    if len(words) > _MAX_COMMAND_WORDS or ARTICLES.intersection(words):
        return ""
    return next((start for end in range(len(words), 0, -1) if (start := "".join(words[:end])) in phrases), "")


def _anywhere(words: list[str], phrases: frozenset[str]) -> str:
    """Like `_leading`, for commands such as `user_delete` and `doLogout` too."""
    if len(words) > _MAX_COMMAND_WORDS or ARTICLES.intersection(words):
        return ""
    return next(filter(None, (_leading(words[at:], phrases) for at in range(len(words)))), "")
