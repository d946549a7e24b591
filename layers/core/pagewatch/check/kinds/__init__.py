"""What a job watches: a page's text, its fields or its look. The rest of a check knows them only by one protocol."""

from __future__ import annotations

from pagewatch.check.kinds.fields import Fields
from pagewatch.check.kinds.look import TextAndLook
from pagewatch.check.kinds.protocol import Kind
from pagewatch.check.kinds.text import Text
from pagewatch.domain.job import JobOptions


def kind_for(options: JobOptions) -> Kind:
    if options.visual:
        return TextAndLook(options)
    return Fields(options) if options.tracks_fields else Text(options)
