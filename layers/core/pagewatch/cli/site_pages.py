"""The commands that look into a site: pages and versions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from pagewatch.cli import display
from pagewatch.cli.common import connect, json_option, plain
from pagewatch.cli.job_lookup import find, job_argument
from pagewatch.cli.site_rounds import has_rounds
from pagewatch.cli.terminal import count, say, say_json, table
from pagewatch.domain.spelling import unquoted
from pagewatch.errors import BadRequest, NotFound

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.event import PageChange
    from pagewatch.domain.watch_api import JobView, SitePageView

_STATUS_STYLES = {"watched": "good", "failing": "bad", "removed": "dim"}


@click.command()
@job_argument
@click.option("--search", metavar="WORDS", help="Only pages with these words in their path or title.")
@click.option("--status", type=click.Choice(list(_STATUS_STYLES)), help="Only pages in this state.")
@click.option("--event", metavar="EVENT_ID", help="Every page that this event is about, with its two versions.")
@click.option("--page", metavar="URL", help="Only this page or, with --event, all that share its edit.")
@json_option
def pages(
    reference: str, search: str | None, status: str | None, event: str | None, page: str | None, as_json: bool
) -> None:
    """List a site's pages or a page's linked documents, or those of one event."""
    if (event or page) and (search or status):
        raise click.UsageError("--search and --status narrow the whole list, so they do not go with --event or --page.")
    page = page and unquoted(page)
    with connect() as client:
        site = _find_site(client, reference)
        if event:
            _show_changes(list(client.changed_pages(site.id, event, page)), as_json)
        else:
            _show_pages(list(client.site_pages(site.id, search=search, status=status, page=page)), as_json)


@click.command()
@job_argument
@click.option("--page", metavar="URL", help="Only this page, by its address or path.")
@json_option
def versions(reference: str, page: str | None, as_json: bool) -> None:
    """List the kept versions of a page or of a site's pages, which `snapshot` and `compare` take."""
    with connect() as client:
        site = find(client, reference)
        kept = sorted(client.page_versions(site.id, page and unquoted(page)), key=lambda each: (each.url, each.id))
    if page and not kept:
        message = f"{display.title(site)} has no version of that page. `pagewatch pages` lists its pages."
        raise NotFound(message, code="version_not_found")
    if as_json:
        say_json({"versions": plain(kept)})
        return
    time = display.local_time
    rows = [
        [
            each.id,
            time(each.fetched_at),
            time(each.last_seen_at) if each.last_seen_at else "-",
            time(each.replaced_at) if each.replaced_at else "now",
            each.url,
        ]
        for each in kept
    ]
    table(["VERSION", "FROM", "LAST SEEN", "UNTIL", "PAGE"], rows)


def _find_site(client: Client, reference: str) -> JobView:
    if has_rounds(job := find(client, reference)):
        return job
    raise BadRequest(f"{display.title(job)} watches one page, not a site. `pagewatch history` lists its changes.")


def _show_pages(found: list[SitePageView], as_json: bool) -> None:
    if as_json:
        say_json({"pages": plain(found)})
        return
    if found:
        table(
            ["STATUS", "CHANGED", "PAGE", "TITLE OR ERROR"],
            [
                [
                    (page.status, _STATUS_STYLES.get(page.status, "")),
                    display.ago(page.removed_at or page.last_change_at),
                    page.url,
                    page.error or page.title or "",
                ]
                for page in found
            ],
            shrink=[3],
        )
    say(f"{count(len(found), 'page')}.", aside=True)


def _show_changes(found: list[PageChange], as_json: bool) -> None:
    if as_json:
        say_json({"changed_pages": plain(found)})
        return
    rows = [[page.change_type, page.url, page.before or "-", page.after or "-", page.diff_summary] for page in found]
    table(["CHANGE", "PAGE", "BEFORE", "AFTER", "SUMMARY"], rows, shrink=[4])
