"""pagewatch tells you when a web page changes in a way you care about, and never loses the alert.

The public interface is the names in `__all__`, `pagewatch.client` and `pagewatch.errors`. Other modules are internal.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagewatch.watcher import ChangeEvent, Watcher, watch

__version__ = "0.3.0"
__all__ = ["ChangeEvent", "Watcher", "watch"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the diff function and `--help` do not pay for the engine."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pagewatch import watcher

    return getattr(watcher, name)
