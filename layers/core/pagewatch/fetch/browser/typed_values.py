"""Keep what the steps have typed out of what a render gives back."""

from __future__ import annotations

from pagewatch.domain.echoes import TypedValue, TypedValueMask
from pagewatch.fetch.browser.rendering import Rendering
from pagewatch.fetch.browser.shown_values import shown_text
from pagewatch.look.model import Look


def without_typed_values(rendering: Rendering, typed: list[TypedValue]) -> Rendering:
    if not typed or rendering.html is None:
        return rendering
    mask, loads, sent = TypedValueMask(typed, rendering.url), rendering.loads, rendering.original
    html = mask(rendering.html)
    if sent:  # Bytes that are not UTF-8 come through unchanged.
        sent = sent.but(body=mask(sent.body.decode(errors="surrogateescape")).encode(errors="surrogateescape"))
    return rendering.but(
        url=mask(rendering.url),
        html=html,
        original=sent,
        screenshot=rendering.screenshot if shown_text(html) == shown_text(rendering.html) else None,
        look=rendering.look and _masked(rendering.look, mask),
        loads=loads.but(
            failures={name: mask(reason) for name, reason in loads.failures.items()},
            outage=loads.outage and mask(loads.outage),
            shown_values=[mask(value) for value in loads.shown_values],
        ),
    )


def _masked(look: Look, mask: TypedValueMask) -> Look:
    parts = [part.but(words=mask(part.words)) if part.words else part for part in look.parts]
    return look.but(parts=parts, failed={mask(name): kind for name, kind in look.failed.items()})
