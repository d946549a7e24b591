"""Settings as they are shown, with secrets masked, and the way back from a masked value to its secret. Pure."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from pagewatch.domain.base import Json
from pagewatch.domain.browser import Step
from pagewatch.domain.job import INLINE, JobSettings, Target
from pagewatch.domain.request import MASK, has_masks, host_of, mask_secrets, unmask_secrets
from pagewatch.errors import BadRequest

_SECRET_SETTINGS = ("headers", "cookies", "basic_auth", "body", "steps")
_MASK_OF = f"{MASK}:"


def masked_settings(settings: JobSettings) -> dict[str, Any]:
    options = settings.options()
    masked = {name: _with_secrets(options[name], lambda *_: MASK) for name in _SECRET_SETTINGS if name in options}
    if "steps" in masked:
        masked["steps"] = _with_addresses(masked["steps"], mask_secrets)
    targets = [shown_target(target) for target in settings.notification]
    notification = targets[0] if len(targets) == 1 and isinstance(targets[0], str) else targets or INLINE
    return options | masked | {"url": mask_secrets(settings.url), "notification": notification}


def sends_secrets(settings: JobSettings) -> bool:
    """Whether the job's request has anything that is shown masked."""
    options, shown = settings.options() | {"url": settings.url}, masked_settings(settings)
    return any(shown.get(name) != options.get(name) for name in ("url", *_SECRET_SETTINGS))


def _with_secrets(setting: Json, replacement: Callable[[str, str], str]) -> Json:
    """The setting with each of its secrets replaced. `replacement` takes a name for the secret's place, and the secret.

    A step's value is known by the rest of its step, so that steps can be reordered without typing it again.
    """
    if isinstance(setting, dict):
        return {name: replacement(name, value) for name, value in setting.items()}
    if isinstance(setting, list):
        places = [_place_of(step) for step in setting]
        return [
            step | {"value": replacement(f"{place} {places[:at].count(place)}", step["value"])}
            if step.get("value") is not None
            else step
            for at, (step, place) in enumerate(zip(setting, places, strict=True))
        ]
    return replacement("", setting)


def _place_of(step: dict[str, Json]) -> str:
    return repr(sorted((name, part) for name, part in step.items() if name != "value" and part is not None))


def _secrets_in(setting: Json) -> dict[str, str]:
    secrets: dict[str, str] = {}
    if setting:
        _with_secrets(setting, secrets.setdefault)
    return secrets


def _restored(edited: Json, stored: Json) -> Json:
    secrets = _secrets_in(stored)
    return _with_secrets(edited, lambda place, value: secrets.get(place, MASK) if value == MASK else value)


def _source_of(value: str | None) -> str | None:
    """In "***:X-Token" or "***:2", the saved header, cookie or step whose secret is meant."""
    return value.removeprefix(_MASK_OF) if value and value.startswith(_MASK_OF) else None


def _is_mask(value: str) -> bool:
    return value == MASK or _source_of(value) is not None


def _with_renamed_secrets(setting: str, edited: dict[str, str], stored: dict[str, str]) -> dict[str, str]:
    """A secret never moves into a header that is sent to every origin."""
    from pagewatch.fetch.http.request_chain import PUBLIC_HEADER

    def restored(name: str, value: str) -> str:
        source = _source_of(value)
        if source is None or (setting == "headers" and PUBLIC_HEADER.fullmatch(name) and source != name):
            return value
        return stored.get(source, value)

    return {name: restored(name, value) for name, value in edited.items()}


def _with_moved_value(step: dict[str, Json], stored: list[Step]) -> dict[str, Json]:
    """A step may type its value into another box, but only on the site that the value was given for."""
    source = {str(number): each for number, each in enumerate(stored, 1)}.get(_source_of(step.get("value")) or "")
    return step | {"value": source.value} if source and source.value and source.origin == step.get("origin") else step


def _with_addresses(steps: list[Json], replacement: Callable[[str], str]) -> list[Json]:
    return [step | {"goto": replacement(step["goto"])} if step.get("goto") else step for step in steps]


def _with_restored_addresses(steps: list[Json], current: JobSettings) -> list[Json]:
    """Only an address that is repeated exactly as it was shown gets its secrets back, so that none goes elsewhere."""
    stored = [step.goto for step in current.steps if step.goto]

    def restored(address: str) -> str:
        alike = (at for at, each in enumerate(stored) if mask_secrets(each) == address)
        return address if (at := next(alike, None)) is None else stored.pop(at)

    return _with_addresses(steps, restored)


def shown_target(target: Target) -> str | dict[str, str | bool]:
    if not target.has_options:
        return target.label
    return target.plain() | ({"url": target.label} if target.url else {})


def unmasked(edits: dict[str, Any], current: JobSettings) -> dict[str, Any]:
    """Put the job's secrets back where `edits` repeats their masks."""
    stored = current.options()
    edits = edits | {name: _restored(edits[name], stored.get(name)) for name in _SECRET_SETTINGS if name in edits}
    for name in edits.keys() & {"headers", "cookies"}:
        edits[name] = _with_renamed_secrets(name, edits[name], stored.get(name, {}))
    if "steps" in edits:
        edits["steps"] = [_with_moved_value(step, current.steps) for step in edits["steps"]]
    if "steps" in edits:
        edits["steps"] = _with_restored_addresses(edits["steps"], current)
    # A file that was exported by an earlier release ends each mask with part of the target's id.
    urls = {target.label[:-4] + target.id[:4]: target.url for target in current.notification if target.webhook}
    urls |= {target.label: target.url for target in current.notification if target.url}
    if "notification" in edits:
        edits["notification"] = [
            target | {"url": urls.get(target["url"], target["url"])} for target in edits["notification"]
        ]
    if "url" in edits and _origin(edits["url"]) == _origin(current.url):
        edits["url"] = unmask_secrets(edits["url"], current.url)
    return edits


def refuse_masks(settings: JobSettings) -> None:
    """A mask that stands for nothing, as in another deployment's export, would be sent to the site as it is."""
    options = settings.options()
    places = [name for name in _SECRET_SETTINGS if any(map(_is_mask, _secrets_in(options.get(name)).values()))]
    if "steps" not in places and any(has_masks(step.goto) for step in settings.steps if step.goto):
        places.append("steps")
    if has_masks(settings.url):
        places.append("url")
    if any(f"/{MASK}" in (target.url or "") for target in settings.notification):
        places.append("notification")
    if places:
        raise BadRequest(f"{', '.join(places)}: {MASK} stands for a secret. Give the real value.", code="masked_secret")


def refuse_secrets_on_new_origin(edits: dict[str, Any], cleared: list[str], current: JobSettings) -> None:
    """Secrets were given for one origin. A new one gets them only from someone who knows them."""
    if _origin(edits.get("url", current.url)) == _origin(current.url):
        return
    stored = current.options()
    for name in _SECRET_SETTINGS:
        is_kept = name not in edits or any(map(_is_mask, _secrets_in(edits[name]).values()))
        if _secrets_in(stored.get(name)) and name not in cleared and is_kept:
            raise BadRequest(f"{name}: the address is on another site, so enter its {name} again or remove them.")


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url).scheme, host_of(url)
