"""The options for a target: --digest, for one message at set times, and --share-links."""

from __future__ import annotations

from typing import Any

from pagewatch.errors import BadRequest
from pagewatch.lookup.digest_times import local_zone

TargetFields = dict[str, Any]


def with_digest(targets: Any, added: list[Any], line: str, timezone: str | None) -> list[TargetFields]:
    """Give the digest to the `added` targets or, if there are none, to all of the job's `targets`."""
    old, new = as_fields(targets), as_fields(added)
    if not (old or new):
        raise BadRequest("--digest needs somewhere to send it. Give --notify too.")
    others = [target for target in old if not any(_is_shown_as(each, target) for each in new)] if new else []
    return others + [
        target | {"digest": line, "timezone": timezone or target.get("timezone") or local_zone()}
        for target in new or old
    ]


def with_share_links(targets: Any, added: list[Any]) -> list[TargetFields]:
    """Have the `added` targets ask for links or, if there are none, all of the job's `targets`."""
    old, new = as_fields(targets), as_fields(added)
    if not (old or new):
        raise BadRequest("--share-links needs somewhere to send them. Give --notify too.")
    fresh = [each for each in new if not any(_is_shown_as(each, target) for target in old)]
    return [
        target | {"share": True} if not new or any(_is_shown_as(each, target) for each in new) else target
        for target in old + fresh
    ]


def without_share_links(targets: Any) -> list[TargetFields]:
    return [{name: value for name, value in target.items() if name != "share"} for target in as_fields(targets)]


def has_digest(targets: Any) -> bool:
    return any("digest" in target for target in as_fields(targets))


def digests_in_zone(targets: Any, timezone: str) -> list[TargetFields]:
    return [target | {"timezone": timezone} if "digest" in target else target for target in as_fields(targets)]


def without_digests(targets: Any) -> list[TargetFields]:
    return [
        {name: value for name, value in target.items() if name not in ("digest", "timezone")}
        for target in as_fields(targets)
    ]


def as_fields(targets: Any) -> list[TargetFields]:
    """Each target as a mapping, from any form of the setting `notification`."""
    listed = targets if isinstance(targets, list) else [] if targets in (None, "inline") else [targets]
    return [
        target
        if isinstance(target, dict)
        else {"channel": target.removeprefix("channel:")}
        if target.startswith("channel:")
        else {"url": target}
        for target in listed
    ]


def _is_shown_as(new: TargetFields, shown: TargetFields) -> bool:
    """Whether a job's target, whose address is masked, is the same webhook or channel as a new one."""
    from pagewatch.domain.job import Target

    if "url" in new and "url" in shown:
        return shown["url"] in (new["url"], Target.from_caller(shown | {"url": new["url"]}).label)
    return new.get("channel") == shown.get("channel")
