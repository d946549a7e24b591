"""One URL of a channel, through Apprise: how long a message its service takes, and the sending of one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Literal

import apprise
from apprise.conversion import convert_between
from apprise.logger import quiet_logs

from pagewatch.domain.ids import fingerprint
from pagewatch.engine import ChannelService
from pagewatch.errors import SiteFailed, SiteTimedOut
from pagewatch.notify.fitting import most_that_fit
from pagewatch.notify.message import cut_text, utf16_size
from pagewatch.notify.pace import CHAT_GAP, TEAMS_GAP

Overflow = Literal["cut", "split", "attach"]

LONGEST_MESSAGE = 30_000
"""For a service that takes more than anyone would read, or states no limit."""

_TITLE_MARKUP = len("<b></b><br />\r\n")
"""The most that Apprise adds to a title when it puts it into the body."""
_COUNTED_LINK = 23


def _utf8_size(text: str) -> int:
    return len(text.encode())


def _with_counted_links(size: Callable[[str], int]) -> Callable[[str], int]:
    """Mastodon and X count a link as 23 characters, even a shorter one."""
    return lambda text: size(re.sub(r"https?://\S+", lambda link: link[0].ljust(_COUNTED_LINK), text))


# Apprise knows each service's limit and unit. These are the services whose own documents say otherwise.
_LIMITS = {
    "NotifyTwilio": 1_600,  # Apprise has 160, which is one segment of a message.
    "NotifyVapid": 3_993,  # RFC 8291, section 4.
    "NotifyWorkflows": 3_500,  # Teams takes 28 kB, which this stays under in any script.
}
_SIZES = {
    "NotifyIRC": _utf8_size,
    "NotifyMastodon": _with_counted_links(utf16_size),
    "NotifyTwitter": _with_counted_links(_utf8_size),  # X counts most characters outside Europe's alphabets twice.
    "NotifyVapid": _utf8_size,
}
_GAPS = {"NotifyWorkflows": TEAMS_GAP}


def services_of(channel: str, urls: Sequence[str]) -> list[ChannelService]:
    services: dict[str, ChannelService] = {}
    for number, url in enumerate(urls, 1):
        found = apprise.Apprise()
        # Apprise's log lines quote URLs and servers' answers, and mask only what looks like a token.
        with quiet_logs():
            is_valid = found.add(url)
        each: list[ChannelService] = [
            _AppriseService(fingerprint([url, index]), channel, plugin) for index, plugin in enumerate(found)
        ]
        if not is_valid or not each:
            each.append(_InvalidUrl(fingerprint(url), channel, number))
        services |= {service.id: service for service in each}
    return list(services.values())


class _AppriseService:
    def __init__(self, id: str, channel: str, plugin: apprise.NotifyBase) -> None:
        kind = type(plugin).__name__
        self.id, self._channel, self._plugin = id, channel, plugin
        self.gap = _GAPS.get(kind, CHAT_GAP)
        self._limit = min(_LIMITS.get(kind) or plugin.body_maxlen or LONGEST_MESSAGE, LONGEST_MESSAGE)
        # No text has fewer UTF-16 units than characters, so what fits in the one fits in the other.
        self._size = _SIZES.get(kind, _utf8_size if plugin.maxlen_in_bytes else utf16_size)

        self.overflow: Overflow = "cut"
        asked_in_url = vars(plugin).get("overflow_mode")
        if asked_in_url == apprise.OverflowMode.ATTACH and plugin.attachment_support:
            self.overflow = "attach"
            return
        if asked_in_url == apprise.OverflowMode.SPLIT:
            self.overflow = "split"
        # Apprise would not say which of its own parts arrived, so it is given only what fits.
        plugin.overflow_mode = apprise.OverflowMode.UPSTREAM

    def fits(self, title: str, body: str) -> bool:
        """Measured as it is sent: in the service's markup, and with the title where that shares the limit."""
        plugin, title = self._plugin, self._title(title)
        markup = plugin.resolve_format("text")
        text = _in_markup(body, markup)
        size = plugin.body_reserved
        if plugin.title_maxlen <= 0:
            text = f"{_in_markup(title, markup)}\r\n{text}"
            size += 0 if markup == apprise.NotifyFormat.TEXT else _TITLE_MARKUP
        elif plugin.overflow_amalgamate_title:
            size += self._size(title) + max(plugin.overflow_buffer, 2)
        if plugin.body_max_line_count > 0:
            lines = text.split("\n")
            if len(lines) > plugin.body_max_line_count:  # Apprise would drop the others.
                return False
            text = "\r\n".join(lines)
        return size + self._size(plugin.dialect_convert(text, markup)) <= self._limit

    def send(self, title: str, body: str, timeout: float) -> None:
        name, sender = self._plugin.service_name, apprise.Apprise(self._plugin)
        with quiet_logs(), sender.notify(body, self._title(title), body_format="text", timeout=timeout) as result:
            if result.timeout_count:
                raise SiteTimedOut(f'Channel "{self._channel}" failed: {name} did not answer within {timeout:.3g} s.')
            if not result:
                raise _failed(self._channel, f"{name} did not take the message")

    def _title(self, title: str) -> str:
        """A title that shares the body's limit takes at most a third of it."""
        plugin = self._plugin
        room = plugin.title_maxlen if plugin.title_maxlen > 0 else self._limit
        if plugin.title_maxlen <= 0 or plugin.overflow_amalgamate_title:
            room = min(room, self._limit // 3)
        return cut_text(title, most_that_fit(utf16_size(title), lambda size: self._size(cut_text(title, size)) <= room))


class _InvalidUrl:
    """It fails each delivery, which is then kept until the configuration is mended."""

    def __init__(self, id: str, channel: str, number: int) -> None:
        self.id, self._channel, self._number = id, channel, number
        self.gap = 0
        self.overflow: Overflow = "cut"

    def fits(self, title: str, body: str) -> bool:
        return True

    def send(self, title: str, body: str, timeout: float) -> None:
        raise _failed(self._channel, f"entry {self._number} is not a valid Apprise URL")


def _in_markup(text: str, markup: apprise.NotifyFormat) -> str:
    return str(convert_between("text", markup, text))  # type: ignore[no-untyped-call]


def _failed(channel: str, fault: str) -> SiteFailed:
    return SiteFailed(
        f'Channel "{channel}" failed: {fault}. Run `apprise -vv -b test "URL"` to see why.', code="channel_failed"
    )
