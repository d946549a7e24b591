"""Find the forms and buttons that ask a visitor to sign in."""

from __future__ import annotations

import re

from pagewatch.page.html.model import Element, Model
from pagewatch.walls.wall_words import IDENTITY_SERVICES, OTHER_USES_OF_SERVICES, SIGN_IN_SERVICES, SIGNING_IN, search

_MAX_PASSWORD_FIELDS = 5  # A page has a few at most, and each one costs a climb to the root.
_MAX_CONTROLS = 60
_LONGEST_LABEL = 60
_MAX_WORDS_OF_A_NAME = 3
_LONGEST_ADDRESS = 1000
_PASSWORD = "input[type=password i]"
_OTHER_FIELDS = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i]), select, textarea"
_ACCOUNT_FIELDS = (
    "input:is([autocomplete~=username], [autocomplete~=webauthn], [autocomplete~=one-time-code], [name=username i],"
    " [name=identifier], [name=loginfmt], [name=login], [name=SAMLRequest])"
)
_SIGN_IN_ADDRESS = re.compile(
    r"[^?]*[/.](?:(?:log|sign)[-_]?[io]n|o?auth2?|authorize|sso|saml2?|oidc|openid|shibboleth|webauthn|passkey"
    r"|passwordless|magic[-_]?link|sessions?/new)(?:[/.?#]|$)|.*[?&](?:samlrequest|redirect_uri)="
)


def sign_in_forms(model: Model) -> list[Element]:
    """The forms in the content that ask for one password and at most a name. One that asks for more is a sign-up."""
    forms = []
    for field in model.select_in_content(_PASSWORD)[:_MAX_PASSWORD_FIELDS]:
        form = next((around for around in field.ancestors() if around.tag == "form"), field)
        is_new_password = field.get("autocomplete") == "new-password"
        if not is_new_password and len(form.select(_PASSWORD)) == 1 and len(form.select(_OTHER_FIELDS)) <= 2:
            forms.append(form)
    return forms


def ways_to_sign_in(model: Model) -> list[Element]:
    """The controls in the content that begin a sign-in with no password.

    They are a form for the account's name alone, and a button or a link that says so or leads to another service.
    """
    controls = model.select_in_content("form, button, [role=button], input[type=submit i], a[href]")
    if len(controls) > _MAX_CONTROLS:
        return []
    fields = model.select_in_content(f"{_ACCOUNT_FIELDS}:not(form *)")
    return fields + [one for one in controls if (_asks_for_an_account if one.tag == "form" else _signs_in)(one)]


def is_sign_in_address(url: str) -> bool:
    return bool(_SIGN_IN_ADDRESS.match("/" + url[:_LONGEST_ADDRESS].lower()))


def _asks_for_an_account(form: Element) -> bool:
    if len(form.select(_OTHER_FIELDS)) > 1 or form.select(_PASSWORD):
        return False
    action = form.get("action")
    makes_a_session = form.get("method").lower() == "post" and action.rstrip("/").endswith(("/session", "/sessions"))
    return bool(form.select(_ACCOUNT_FIELDS)) or makes_a_session or is_sign_in_address(action)


def _signs_in(control: Element) -> bool:
    label = (control.words or control.get("value") or control.get("aria-label")).lower()
    if len(label) > _LONGEST_LABEL:
        return False
    if control.tag == "a":  # Plenty of pages link to Google or GitHub, so a link must say or show what it is for.
        names_a_service = len(label.split()) <= _MAX_WORDS_OF_A_NAME and search(IDENTITY_SERVICES, label)
        return is_sign_in_address(control.get("href")) or bool(names_a_service or search(SIGNING_IN, label))
    names_a_service = search(SIGN_IN_SERVICES, label) and not search(OTHER_USES_OF_SERVICES, label)
    return bool(names_a_service or search(SIGNING_IN, label))
