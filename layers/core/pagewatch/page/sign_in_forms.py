"""Find the forms and buttons that ask a visitor to sign in."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.page.nodes import ancestors, text_of
from pagewatch.page.wall_words import OTHER_USES_OF_SERVICES, SIGN_IN_SERVICES, SIGNING_IN, search

_MAX_PASSWORD_FIELDS = 5  # A page has a few at most, and each one costs a climb to the root.
_MAX_CONTROLS = 60
_LONGEST_LABEL = 60
_LONGEST_ADDRESS = 1000
_PASSWORD = "input[type=password i]"
_OTHER_FIELDS = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i]), select, textarea"
_BESIDE_THE_CONTENT = ("header", "nav", "aside", "footer")
_IN_THE_CONTENT = ":not([hidden], :is(header, nav, aside, footer, [hidden]) *)"
_ACCOUNT_FIELDS = (
    "input:is([autocomplete~=username], [autocomplete~=webauthn], [autocomplete~=one-time-code], [name=username i],"
    " [name=identifier], [name=loginfmt], [name=login], [name=SAMLRequest])"
)
_SIGN_IN_ADDRESS = re.compile(
    r"[^?]*[/.](?:(?:log|sign)[-_]?[io]n|o?auth2?|authorize|sso|saml2?|oidc|openid|shibboleth|webauthn|passkey"
    r"|passwordless|magic[-_]?link|sessions?/new)(?:[/.?#]|$)|.*[?&](?:samlrequest|redirect_uri)="
)


def sign_in_forms(tree: LexborHTMLParser) -> list[LexborNode]:
    """The forms in the content that ask for one password and at most a name. One that asks for more is a sign-up."""
    forms = []
    for field in tree.css(_PASSWORD)[:_MAX_PASSWORD_FIELDS]:
        around = list(ancestors(field))
        if any(node.tag in _BESIDE_THE_CONTENT or "hidden" in node.attrs for node in around):
            continue
        form = next((node for node in around if node.tag == "form"), field)
        is_new_password = field.attrs.get("autocomplete") == "new-password"
        if not is_new_password and len(form.css(_PASSWORD)) == 1 and len(form.css(_OTHER_FIELDS)) <= 2:
            forms.append(form)
    return forms


def ways_to_sign_in(tree: LexborHTMLParser) -> list[LexborNode]:
    """The controls in the content that begin a sign-in with no password.

    They are a form for the account's name alone, and a button or a link that says so or leads to another service.
    """
    controls = tree.css(f":is(form, button, [role=button], input[type=submit i], a[href]){_IN_THE_CONTENT}")
    if len(controls) > _MAX_CONTROLS:
        return []
    fields = tree.css(f"{_ACCOUNT_FIELDS}{_IN_THE_CONTENT}:not(form *)")
    return fields + [node for node in controls if (_asks_for_an_account if node.tag == "form" else _signs_in)(node)]


def is_sign_in_address(url: str) -> bool:
    return bool(_SIGN_IN_ADDRESS.match("/" + url[:_LONGEST_ADDRESS].lower()))


def _asks_for_an_account(form: LexborNode) -> bool:
    if len(form.css(_OTHER_FIELDS)) > 1 or form.css_first(_PASSWORD):
        return False
    return form.css_first(_ACCOUNT_FIELDS) is not None or is_sign_in_address(form.attrs.sget("action"))


def _signs_in(control: LexborNode) -> bool:
    label = (text_of(control) or control.attrs.sget("value") or control.attrs.sget("aria-label")).lower()
    if len(label) > _LONGEST_LABEL:
        return False
    if control.tag == "a":  # Plenty of pages link to Google or GitHub, so a link must say or show what it is for.
        return is_sign_in_address(control.attrs.sget("href")) or bool(search(SIGNING_IN, label))
    names_a_service = search(SIGN_IN_SERVICES, label) and not search(OTHER_USES_OF_SERVICES, label)
    return bool(names_a_service or search(SIGNING_IN, label))
