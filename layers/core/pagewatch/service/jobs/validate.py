"""What a job's settings must satisfy beyond their types, checked before anything is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

from pagewatch.check.conditions import equals, fails
from pagewatch.domain.base import Json
from pagewatch.domain.cron import validate_cron
from pagewatch.domain.date_templates import date_template_fault
from pagewatch.domain.job import JobSettings, Target
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.request import MASK, mask_secrets
from pagewatch.domain.time import Deadline
from pagewatch.domain.truncate import json_size
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NeedsBrowser, TooLarge
from pagewatch.extract.prompts import PROMPT_NEEDS_MODEL, prompt_needs_model
from pagewatch.extract.schema import PRODUCT
from pagewatch.extract.structure import validate_field_settings
from pagewatch.llm.provider import NO_MODEL, ModelSource
from pagewatch.reading.read import validate_text_settings
from pagewatch.selectors.validation import validate_selectors
from pagewatch.service.jobs.masking import refuse_masks
from pagewatch.sites.bounds import SiteBounds

MAX_SETTINGS_BYTES = 64_000
_LOOK_UP_THREADS = 64
_LOOK_UP_SECONDS = 5


def validate(engine: Engine, settings: JobSettings, urls: Sequence[str]) -> None:
    """`urls` are the pages that will be watched with these settings."""
    validate_offline(settings, engine.model, engine.clock())
    _require_known_channels(engine, settings.notification)
    _require_ways_to_send(engine, "notification", settings.notification)
    if settings.proxy:
        engine.fetcher.check_proxy(settings.proxy)
    if settings.visual:
        _require_a_browser(engine)
    hooks = [("notification", target.webhook) for target in settings.notification if target.webhook]
    _check_addresses(engine, hooks + [(f"url {mask_secrets(url)}", url) for url in urls])


def validate_targets(engine: Engine, targets: Sequence[Target]) -> None:
    """The forms of one destination, as an edit of it would leave them."""
    for target in targets:
        if f"/{MASK}" in (target.url or ""):
            raise BadRequest(f"url: {MASK} stands for a secret. Give the real value.", code="masked_secret")
        if target.digest:
            validate_cron("digest", target.digest, target.timezone, engine.clock())
    _require_ways_to_send(engine, "url", targets)
    _check_addresses(engine, [("url", url) for url in {target.webhook for target in targets} if url])


def _require_ways_to_send(engine: Engine, setting: str, targets: Sequence[Target]) -> None:
    for target in targets:
        if target.mail and (refusal := engine.mail.refusal(target.mail)):
            code = "mail_domain_refused" if engine.mail.transport else "no_mail_server"
            raise BadRequest(f"{setting}: {refusal}", code=code)
        if target.share and not (engine.public_url or engine.is_public):
            raise BadRequest(
                f"{setting}: links in alerts need the address at which people reach pagewatch. "
                "Set PAGEWATCH_PUBLIC_URL.",
                code="no_public_url",
            )


def _require_a_browser(engine: Engine) -> None:
    try:
        engine.fetcher.check_browser()
    except NeedsBrowser as error:
        raise BadRequest(f"visual: {error.message}", code=error.code) from None


def _require_known_channels(engine: Engine, targets: Sequence[Target]) -> None:
    for target in targets:
        if target.channel and target.channel not in (names := engine.channels.names()):
            known = f"There are: {', '.join(names)}." if names else "The operator has configured none."
            raise BadRequest(f"notification: there is no channel {target.channel}. {known}", code="unknown_channel")


def validate_offline(settings: JobSettings, model: ModelSource, now: int) -> None:
    if json_size(settings) > MAX_SETTINGS_BYTES:
        raise TooLarge(f"A job's settings may take {MAX_SETTINGS_BYTES:,} bytes. Shorten its schema or its lists.")
    require_real_values(settings)
    validate_text_settings(settings)
    validate_selectors("steps", [step.selector for step in settings.steps if step.selector])
    validate_field_settings(settings)
    if prompt_needs_model(settings) and model() is None:
        raise BadRequest(f"prompt: {PROMPT_NEEDS_MODEL} {NO_MODEL}", code="no_model")
    if settings.tracks_fields:
        _require_known_fields(settings)
    if settings.conditions_match == "all":
        _require_compatible_conditions(settings)
    if settings.json_schema == "product":
        _require_possible_product_values(settings)
    if settings.site:
        SiteBounds(settings.url, settings.site.include, settings.site.exclude)
    if settings.cron:
        validate_cron("cron", settings.cron, settings.timezone, now)
    for target in settings.notification:
        if target.digest:
            validate_cron("notification.digest", target.digest, target.timezone, now)
    if settings.goal and settings.judge_enabled and model() is None:
        raise BadRequest(f"goal: {NO_MODEL}", code="no_model")


def require_real_values(settings: JobSettings) -> None:
    """A mask or a template stands for something else, and would be sent to the site as it is."""
    refuse_masks(settings)
    if fault := date_template_fault(settings):
        raise BadRequest(fault)


def field_names(settings: ReadSettings) -> set[str]:
    """At any depth. Empty where text is watched, or a model chooses the fields."""
    schema = settings.json_schema
    in_schema = (field.name for field in PRODUCT.fields) if schema == "product" else _property_names(schema)
    return {*in_schema, *(settings.fields or ())}


def _check_addresses(engine: Engine, addresses: list[tuple[str, str]]) -> None:
    """Slow name servers cannot outlast the request: what is not checked in time is checked at each connection."""
    deadline = Deadline(_LOOK_UP_SECONDS)

    def check(address: tuple[str, str]) -> None:
        setting, url = address
        try:
            if deadline.left:
                engine.fetcher.check_address(url)
        except BadRequest as error:
            raise type(error)(f"{setting}: {error.message}", code=error.code) from None

    with ThreadPoolExecutor(_LOOK_UP_THREADS) as pool:
        list(pool.map(check, addresses))


def _require_known_fields(settings: JobSettings) -> None:
    """A condition on a misspelt field would never fire."""
    known = field_names(settings)
    for name in [*settings.alert_fields, *(condition.field for condition in settings.conditions)]:
        if known and name not in known and not known.issuperset(name.split(".")):
            raise BadRequest(f"There is no field {name} to alert on. The job tracks: {', '.join(sorted(known))}.")


def _require_compatible_conditions(settings: JobSettings) -> None:
    """A job that waits for a price to be both under 10 and over 20 would never alert."""
    tests = [test for condition in settings.conditions for test in condition.tests()]
    for one, other in permutations(tests, 2):
        if (one.field, one.record) != (other.field, other.record):
            continue
        leaves_no_room = one.below is not None and other.above is not None and one.below <= other.above
        if leaves_no_room or (one.equals is not None and fails(other, one.equals, None) and not other.percent_change):
            raise BadRequest(f'conditions_match: the conditions on {one.field} can never all hold. Use "any".')


def _require_possible_product_values(settings: JobSettings) -> None:
    """A product's stock is one of two words, whatever the page calls it, so a wait for other words would never end."""
    states = next(field.choices for field in PRODUCT.fields if field.name == "availability")
    for condition in settings.conditions:
        if condition.field == "price" and condition.below is not None and condition.below <= 0:
            raise BadRequest("conditions: a price never falls below 0, so this would never alert. Give a higher limit.")
        wanted = condition.equals if condition.field == "availability" else None
        if wanted is not None and not any(equals(state, wanted) for state in states):
            raise BadRequest(f"conditions: a product's availability is {' or '.join(states)}, and never {wanted}.")
    for name, phrases in (("text_appears", settings.text_appears), ("text_disappears", settings.text_disappears)):
        if {phrase.casefold() for phrase in phrases} - {state.casefold() for state in states}:
            raise BadRequest(
                f"{name}: a product job reads its fields, and not the page's text. Use a condition on price or "
                "availability, or wait for the text with a job that tracks no fields."
            )


def _property_names(schema: Json) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(properties := schema.get("properties"), dict):
        yield from properties
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _property_names(part)
