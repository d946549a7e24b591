"""Which addresses belong together."""

from __future__ import annotations

from urllib.parse import urlsplit


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme in ("https", "wss") else 80)


def web_origin(url: str) -> str:
    """As a browser writes it, given a URL that a browser or `parse_url` has normalised."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def trusted_origins(url: str) -> set[str]:
    """The origins that may receive a job's secrets: its own, and the same host's over https."""
    origin = web_origin(url)
    return {origin, origin.replace("http://", "https://", 1)} if urlsplit(url).port is None else {origin}


def are_related(url: str, other: str) -> bool:
    """Whether two hosts end in the same two labels. This is a guess, so nothing about secrets rests on it."""
    return endpoint(url)[0].split(".")[-2:] == endpoint(other)[0].split(".")[-2:]


def may_be_typed_on(origin: str, home: str) -> bool:
    """Whether a value that is meant for the site at the address `home` may go into a box on this origin."""
    return origin.replace("://www.", "://") in {each.replace("://www.", "://") for each in trusted_origins(home)}
