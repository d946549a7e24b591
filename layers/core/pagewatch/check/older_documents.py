"""Bring a response that an earlier release stored into the form in which a fetch gives it today."""

from __future__ import annotations

from dataclasses import replace

from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.document import Document
from pagewatch.domain.echoes import TypedValue, TypedValueMask
from pagewatch.domain.job import JobOptions
from pagewatch.fetch.http.packed_files import unpacked_file

RENDERED_OTHERWISE = "The previous version was rendered by an earlier release, which did not scroll or wait as long."


def was_rendered_otherwise(stored: PageSnapshot | None) -> bool:
    return stored is not None and stored.document.rendered and stored.exact is None


def as_fetched_today(document: Document, options: JobOptions) -> Document:
    """Most gzip files were stored packed, and a rendered page kept what its steps had typed."""
    if document.rendered and (typed := [TypedValue(step.value) for step in options.steps if step.value]):
        mask = TypedValueMask(typed, document.url)
        return replace(document, url=mask(document.url), body=mask(document.body.decode(errors="replace")).encode())
    return unpacked_file(document)
