"""The operator's named channels, sent through Apprise. A job holds a name, so no caller gives Apprise an address."""

from __future__ import annotations

import time
from collections.abc import Callable

from pagewatch.domain.named_urls import NamedUrls
from pagewatch.engine import ChannelService
from pagewatch.errors import PagewatchError, SiteFailed


class Channels:
    """`load` returns YAML or JSON that maps each name to an Apprise URL or a list of them."""

    def __init__(self, load: Callable[[], str], clock: Callable[[], float] = time.monotonic) -> None:
        where = "PAGEWATCH_CHANNELS_FILE (ChannelsSecretArn on AWS)"
        self._urls = NamedUrls(
            load, noun="channel", url_kind="an Apprise URL", example="APPRISE_URL", where=where, clock=clock
        )

    def names(self) -> list[str]:
        """Raises BadRequest if the configuration cannot be read."""
        return sorted(self._urls.current())

    def services(self, name: str) -> list[ChannelService]:
        """One for each URL of the channel. Raises SiteFailed if the channel cannot be read."""
        from pagewatch.notify.apprise_service import services_of

        try:
            urls = self._urls.current().get(name)
        except PagewatchError as error:
            # A failed delivery is retried, so the alert outlasts a slip in the configuration.
            raise SiteFailed(error.message, code="channel_failed") from None
        if urls is None:
            raise SiteFailed(
                f'There is no channel named "{name}". Add it to PAGEWATCH_CHANNELS_FILE (ChannelsSecretArn on AWS).',
                code="channel_failed",
            )
        return services_of(name, urls)
