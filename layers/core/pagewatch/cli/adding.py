"""The commands that take a page's address: add and preview."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, job_flags, site_rounds
from pagewatch.cli.common import Exit, act, connect, json_option, page_text
from pagewatch.cli.job_lookup import find
from pagewatch.cli.terminal import count, progress, say, say_json
from pagewatch.domain.spelling import whole_url
from pagewatch.errors import BadRequest, NotFound
from pagewatch.transfer.changes import edits, scheduled

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import JobView, WatchAnswer


@click.command(cls=job_flags.Command)
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@json_option
def add(urls: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Start watching a page, several with the same settings, or a whole site."""
    pages = [_page(url) for url in urls]
    apply = job_flags.read(options)
    with connect() as client:
        request = scheduled(apply({}, partial(page_text, client, pages[0]) if len(pages) == 1 else None))
        request |= {"url": pages[0]} if len(pages) == 1 else {"urls": pages}
        answer = client.watch({"action": "create", **request})
        if answer.job and site_rounds.is_site(answer.job) and answer.created and not client.url:
            display.hint("Finding the site's pages. If you stop this, the round goes on when checks next run.")
            [job], _ = site_rounds.wait_for_rounds(client, [answer.job])
            answer = answer.but(job=job, jobs=[job])
        elif not answer.job or (answer.job.round_checked is not None and not client.url):
            with progress("Reading pages") as report:
                client.wait(report)
            current = [job for made in answer.jobs or [] for job in act(client, "get", made).jobs or []]
            answer = answer.model_copy(update={"jobs": current, "job": answer.job and current[0]})
        if as_json:
            say_json(answer.plain())
        else:
            _show_added(client, answer, request.get("notification", []))
    return Exit.PAGE_FAILED if any(job.error for job in answer.jobs or []) else 0


def _page(text: str) -> str:
    """The page's whole URL. A chat webhook is refused, since it would be fetched and its secret shown in lists."""
    from pagewatch.notify.chat import format_of

    url = whole_url(text)
    if (service := format_of(url)) != "json":
        raise BadRequest(f"A {service.capitalize()} webhook is not a page to watch. Put --notify before it.")
    return url


def _show_added(client: Client, answer: WatchAnswer, targets: list[Any]) -> None:
    jobs, new = answer.jobs or [], len(answer.created or [])
    if answer.job:
        say(("Watching " if new else "Already watching ", "bold"), display.title(answer.job))
        display.show_job(answer.job, _fields_read(client, answer.job))
    else:
        say((f"Watching {count(len(jobs), 'page')}, {new:,} of them new", "bold"))
        display.show_jobs(jobs)
        display.show_troubles(jobs)
    display.show_secrets(answer.destination_secrets)
    if any(job.error for job in jobs):
        display.hint(
            "A page that fails is saved, and tried again. `pagewatch edit` or `pagewatch delete` takes its id."
        )
    if new and answer.job:
        _mention_twins(client, answer.job)
    if new and not targets:
        display.hint("No alerts are sent: changes show in `pagewatch history`. `edit JOB --notify URL` sends them.")
    if new and not client.url:
        display.hint(display.WHAT_RUNS_CHECKS)


def _fields_read(client: Client, job: JobView) -> Any:
    """The values that a new job has read. They are shown so that a wrong price is noticed at once."""
    if job.error or not job.last_content_hash or not job.settings().keys() & {"schema", "fields", "prompt"}:
        return None
    content = act(client, "version", job, version="current").version
    return content.data if content else None


def _mention_twins(client: Client, job: JobView) -> None:
    """Name the page's other jobs, because people correct an `add` by repeating it, which makes a second job."""
    twins = [other for other in client.jobs(search=job.url[:200]) if other.url == job.url and other.id != job.id]
    if twins:
        display.hint(
            "This page has other jobs too. `pagewatch edit` changes a job, and `pagewatch delete` removes one:"
        )
    for twin in twins[:10]:
        display.hint(f"  {display.outline(twin)}")


@click.command(cls=job_flags.Command)
@click.argument("page", metavar="URL|JOB")
@job_flags.clear_option
@json_option
def preview(page: str, as_json: bool, **options: Any) -> None:
    """Show what would be watched, and store nothing.

    Given a job's name or id, the options are laid over that job's settings, as `edit` would lay them.
    """
    apply = job_flags.read(options)
    with connect() as client:
        if job := _job_meant(client, page):
            settings = apply(job.settings(), partial(page_text, client, job))
            answer = act(client, "preview", job, **edits(job.settings(), settings))
        else:
            url = whole_url(page)
            answer = client.watch({"action": "preview", "url": url, **apply({}, partial(page_text, client, url))})
    if as_json:
        say_json(answer.plain())
    elif answer.preview and answer.preview.site:
        display.show_site(answer.preview.site, answer.preview.warning)
    elif answer.preview:
        display.show_content(answer.preview)


def _job_meant(client: Client, page: str) -> JobView | None:
    """The job that the argument names, if any. A URL means the page itself, even if a job watches it."""
    could_be_url = any(mark in page for mark in ".:/")
    if "://" in page:
        return None
    try:
        job = find(client, page)
    except (NotFound, BadRequest):
        if could_be_url:
            return None
        raise
    return job if not could_be_url or (job.name or "").casefold() == page.casefold() else None
