"""Say that a job's steps did not sign in, in the site's own words. Pure."""

from __future__ import annotations

from dataclasses import replace

from pagewatch.check.reading import Reading
from pagewatch.domain.browser import MAX_PAGE_TEXT
from pagewatch.domain.document import Document
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.page.html import flags
from pagewatch.page.parsed import Page
from pagewatch.walls.wall_words import LOGIN_WALL


def after_steps(error: Unreadable, document: Document, url: str) -> Unreadable:
    """The error of a page that steps led to, with what that page shows."""
    answer = document.loads and document.loads.form_answer
    if error.code == LOGIN_WALL.code or (answer and answer.asks_again):
        said = answer.quoted if answer else ""
        error = Unreadable(
            f"The steps ended on a sign-in page.{said} Check what they type, and that they send the form.",
            code=LOGIN_WALL.code,
        )
    model = Page(document).html.model
    lines = (block.text for block in model.blocks if not block.element.within & flags.UNSEEN)
    error.page_text = without_echoes("\n".join(lines), url)[:MAX_PAGE_TEXT]
    return error


def refuse_failed_sign_in(document: Document) -> None:
    """A sign-in page may be watched at its own address. Whoever has sent it a password wants what lies behind it."""
    if not (document.loads and document.loads.form_answer and document.loads.form_answer.asks_again):
        return
    error = Reading(Page(replace(document, redirected=True)), TextSettings()).error
    if error and error.code == LOGIN_WALL.code:
        raise error


def doubt_about_sign_in(document: Document) -> str | None:
    """For a page that can be read. A few sites leave their form standing above what it unlocks."""
    if not (document.loads and (answer := document.loads.form_answer) and answer.asks_again):
        return None
    return (
        f"The steps may not have signed in: the page still asks for the password.{answer.quoted} "
        "If this is the right page, end the steps by waiting for something on it."
    )
