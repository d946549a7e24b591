"""Which shortcuts a check may take, and when it must read the page in full.

A 304, an unchanged hash of the markup and a rendered page's unchanged sources each say that a page has not changed,
and each can be wrong. So a page is read in full at least once a day, and a shortcut that is caught hiding a change
is never used for that job again.
"""

from __future__ import annotations

from pagewatch.check.next_check import next_slot
from pagewatch.domain.browser import BrowserOptions
from pagewatch.domain.document import PageRequest
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import JobOptions
from pagewatch.domain.look import LookOptions
from pagewatch.domain.reading import ReadSettings, TextSettings
from pagewatch.domain.rows import Baseline, Job, Shortcut
from pagewatch.domain.time import DAY
from pagewatch.reading.read import RULES_VERSION

AUDIT_EVERY = DAY

_READ_SETTINGS = set(ReadSettings.model_fields)


def read_settings(options: JobOptions) -> ReadSettings:
    """A job that waits for certain words is told of them wherever they stand, in a menu or a footer too."""
    return options.but(scope="page") if options.text_appears or options.text_disappears else options


def recipe_hash(options: JobOptions) -> str:
    """Hashes that were made under other settings, or by another release's rules, cannot be compared with new ones."""
    settings = read_settings(options).model_dump(include=_READ_SETTINGS, exclude_defaults=True)
    return fingerprint([RULES_VERSION, settings])


def look_options(options: JobOptions) -> LookOptions | None:
    if not options.visual:
        return None
    settings = TextSettings(
        selector=options.selector, ignore=options.ignore, noise=options.noise, rules_off=options.rules_off
    )
    return LookOptions(width=options.visual_width, settings=settings)


def comparable_baseline(job: Job) -> Baseline | None:
    return job.baseline if job.baseline and job.baseline.recipe_hash == recipe_hash(job.settings) else None


def must_read_in_full(job: Job, known: Baseline, now: int) -> bool:
    if job.owes_trial_render(now) or (known.has_quiet_change and job.may_keep_ticking_change(now)):
        return True
    # Leaving the audit to the next check could make the gap longer than a day.
    return now < known.read_at or next_slot(job, now) > known.read_at + AUDIT_EVERY


def page_request(job: Job, now: int) -> PageRequest:
    settings, known = job.settings, comparable_baseline(job)
    if known and must_read_in_full(job, known, now):
        known = None
    validators = known if "validators" not in job.distrusted and not job.uses_browser else None
    has_sources = bool(job.baseline and job.baseline.sources) and "sources" not in job.distrusted
    browser = BrowserOptions(
        tuple(settings.steps), timezone=settings.timezone, tests_clock=has_sources, look=look_options(settings)
    )
    return PageRequest(
        settings.url,
        settings.request_headers(),
        etag=validators.etag if validators else None,
        last_modified=validators.last_modified if validators else None,
        method=settings.method,
        body=settings.body,
        proxy=settings.proxy,
        site_cookies=job.site_cookies,
        browser=browser if job.uses_browser else None,
        sources=known.sources if known and "sources" not in job.distrusted else None,
    )


def misleading_shortcuts(old: Baseline, new: Baseline) -> set[Shortcut]:
    """The shortcuts that would have called the second response unchanged, although it reads differently."""
    if old.recipe_hash != new.recipe_hash:
        return set()
    changed = old.hash != new.hash
    same_etag = old.etag is not None and old.etag == new.etag
    same_date = old.last_modified is not None and old.last_modified == new.last_modified
    verdicts: dict[Shortcut, bool] = {
        "validators": changed and (same_etag or same_date),
        "markup": old.markup_hash == new.markup_hash != "" and (changed or old.exact_hash != new.exact_hash),
        "sources": changed and old.sources is not None and old.sources == new.sources,
    }
    return {shortcut for shortcut, misled in verdicts.items() if misled}
