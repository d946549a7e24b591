"""The only place that picks back ends. Imports are local, so that each function loads only what it uses."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagewatch.errors import BadRequest, StoreFailed
from pagewatch.llm.provider import Unavailable
from pagewatch.settings import PREFIX, Settings

if TYPE_CHECKING:
    from aws_lambda_powertools.event_handler import APIGatewayHttpResolver

    from pagewatch.aws.dispatch import Dispatcher
    from pagewatch.aws.handlers import Checker, Notifier
    from pagewatch.engine import Engine
    from pagewatch.fetch.fetcher import Fetcher
    from pagewatch.fetch.http.http_client import HttpClient
    from pagewatch.llm.provider import LanguageModel, ModelSource
    from pagewatch.mail.letter import Transport
    from pagewatch.mail.mailer import Mailer
    from pagewatch.service.local import LocalService

_AWS_STALLED_AFTER_SECONDS = 300


def http_client(settings: Settings) -> HttpClient:
    from pagewatch.fetch.http.http_client import HttpClient
    from pagewatch.fetch.http.proxies import Proxies

    def load_proxies() -> str:
        if _is_on_lambda():
            return _secret(settings.proxies_secret)
        return _named_urls_file(settings, settings.proxies_file, "proxies")

    return HttpClient(settings.allow_networks, proxies=Proxies(load_proxies))


@contextmanager
def local_fetcher(settings: Settings) -> Iterator[tuple[Fetcher, HttpClient]]:
    """With the browser that is installed here. Leaving the block ends any browsers and closes the connections."""
    from pagewatch.fetch.browser.browser_fetcher import BrowserFetcher

    with closing(http_client(settings)) as http:
        fetcher = BrowserFetcher.local(http, program=settings.browser, browsers=settings.browsers)
        with closing(fetcher):
            yield fetcher, http


def _aws_fetcher(settings: Settings, http: HttpClient) -> Fetcher:
    from pagewatch.fetch.browser.browser_fetcher import BrowserFetcher

    return BrowserFetcher.on_lambda(http, settings.renderer_function)


def _is_on_lambda() -> bool:
    return "AWS_LAMBDA_FUNCTION_NAME" in os.environ


def model_source(settings: Settings) -> ModelSource:
    """The model is made when first needed. A model's URL alone implies the OpenAI-compatible provider."""
    provider = settings.model_provider or ("openai" if settings.model_url else None)
    if provider or settings.model:
        _require(provider, "model_provider")
        _require(settings.model, "model")

    @cache
    def made() -> LanguageModel | None:
        if provider == "bedrock":
            from pagewatch.llm.bedrock import Bedrock

            return Bedrock(str(settings.model), settings.model_timeout)
        if provider == "openai":
            from pagewatch.llm.openai import OpenAICompatible

            key = settings.model_key.get_secret_value() if settings.model_key else _secret(settings.model_key_secret)
            url = _require(settings.model_url, "model_url")
            return OpenAICompatible(url, str(settings.model), key or None, settings.model_timeout)
        return None

    def model() -> LanguageModel | None:
        try:
            return made()
        except StoreFailed as error:  # Its key could not be read. The next call tries again.
            return Unavailable(error.message)

    return model


def mailer(settings: Settings) -> Mailer:
    """SES on Lambda, and elsewhere the operator's SMTP server."""
    from pagewatch.mail.mailer import Mailer

    if not (settings.mail_from if _is_on_lambda() else settings.smtp_url):
        return Mailer()
    transport: Transport
    if settings.smtp_url:
        from pagewatch.mail.smtp import SmtpServer

        transport = SmtpServer.from_url(settings.smtp_url.get_secret_value())
    else:
        from pagewatch.mail.ses import Ses

        transport = Ses()
    return Mailer.configured(transport, _require(settings.mail_from, "mail_from"), settings.mail_domains)


def diff_api() -> APIGatewayHttpResolver:
    from pagewatch.api.routing import lambda_api
    from pagewatch.api.stateless_routes import stateless_routes

    settings = Settings.from_environment()
    return lambda_api(
        stateless_routes(cache(lambda: _aws_fetcher(settings, http_client(settings))), model_source(settings)),
        settings.api_key_hashes,
    )


def jobs_api() -> APIGatewayHttpResolver:
    from pagewatch.api.job_routes import job_routes
    from pagewatch.api.routing import lambda_api
    from pagewatch.aws.outbox import with_outbox

    settings = Settings.from_environment()
    engine = _aws_engine(settings, _dispatcher(settings))
    return lambda_api(job_routes(with_outbox(engine), _AWS_STALLED_AFTER_SECONDS), settings.api_key_hashes)


def checker(*, workers: int) -> Checker:
    from pagewatch.aws.handlers import Checker
    from pagewatch.scheduler.memory_limit import collect_less_often

    collect_less_often()
    settings = Settings.from_environment()
    queue = _dispatcher(settings)
    return Checker(_aws_engine(settings, queue), queue, workers=workers)


def notifier() -> Notifier:
    from pagewatch.aws.handlers import Notifier

    settings = Settings.from_environment()
    return Notifier(_aws_engine(settings, _dispatcher(settings)))


def _dispatcher(settings: Settings) -> Dispatcher:
    from pagewatch.aws.dispatch import Dispatcher

    return Dispatcher(
        _require(settings.queue_url, "queue_url"), _require(settings.topic_arn, "topic_arn"), settings.render_queue_url
    )


def _aws_engine(settings: Settings, dispatcher: Dispatcher) -> Engine:
    from pagewatch.engine import Engine
    from pagewatch.notify.channels import Channels
    from pagewatch.store.dynamodb import DynamoState
    from pagewatch.store.s3 import S3Blobs

    http = http_client(settings)
    return Engine(
        state=DynamoState(_require(settings.table, "table")),
        blobs=S3Blobs(_require(settings.bucket, "bucket")),
        fetcher=_aws_fetcher(settings, http),
        webhooks=http,
        channels=Channels(lambda: _secret(settings.channels_secret)),
        model=model_source(settings),
        public_url=settings.public_url,
        host_rate=settings.host_rate,
        dispatch=dispatcher,
        is_public=True,
        mail=mailer(settings),
    )


def data_dir(settings: Settings) -> Path:
    import platformdirs

    return settings.data_dir.expanduser() if settings.data_dir else platformdirs.user_data_path("pagewatch", False)


class _MadeOnFirstUse:
    """Stands in for an object whose modules are slow to load, and which a command such as `list` never calls."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        return getattr(self._make(), name)


@contextmanager
def local(settings: Settings, own_url: str | None = None) -> Iterator[LocalService]:
    """The engine on the data folder. Leaving the block waits for the work that it started."""
    from pagewatch.engine import Engine
    from pagewatch.notify.channels import Channels
    from pagewatch.service.local import LocalService
    from pagewatch.store.sqlite import Database, SqliteBlobs, SqliteState

    database = Database(data_dir(settings))
    opened, opening = ExitStack(), threading.Lock()
    open_network = cache(lambda: opened.enter_context(local_fetcher(settings)))

    def network() -> tuple[Fetcher, HttpClient]:
        with opening:
            return open_network()

    fetcher: Any = _MadeOnFirstUse(lambda: network()[0])
    http: Any = _MadeOnFirstUse(lambda: network()[1])
    with opened:
        engine = Engine(
            state=SqliteState(database),
            blobs=SqliteBlobs(database),
            fetcher=fetcher,
            webhooks=http,
            channels=Channels(lambda: _named_urls_file(settings, settings.channels_file, "channels")),
            model=model_source(settings),
            public_url=settings.public_url,
            host_rate=settings.host_rate,
            dispatch=lambda dues: app.scheduler.submit(dues),
            own_url=own_url,
            mail=mailer(settings),
        )
        app: LocalService = LocalService(engine)
        yield app
        # After an error or an interrupt nothing waits: what was under way is still due.
        app.wait()
    database.close()


def serve(settings: Settings, host: str, port: int) -> None:
    from pagewatch.api import server
    from pagewatch.api.job_routes import job_routes
    from pagewatch.api.keys import KEY_FILE
    from pagewatch.api.stateless_routes import stateless_routes
    from pagewatch.scheduler.memory_limit import collect_less_often, share_one_heap
    from pagewatch.service.local import STALLED_AFTER_SECONDS

    share_one_heap()
    collect_less_often()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    listener = server.listen(host, port)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    with listener, local(settings, own_url=address) as app, app.ticking():
        key_hashes, own_key = _server_keys(settings)
        lines = [f"pagewatch is at {address}, with its data in {data_dir(settings)}"]
        if own_key and _prints_to_the_journal():
            lines += [f"The API key is in {data_dir(settings) / KEY_FILE}"]
        elif own_key:
            lines += [f"API key:   {own_key}", f"Dashboard: {address}/#key={own_key}"]
        sys.stdout.write("\n".join(lines) + "\n")
        sys.stdout.flush()
        routes = job_routes(app.engine, STALLED_AFTER_SECONDS) + stateless_routes(
            lambda: app.engine.fetcher, app.engine.model
        )
        server.run(listener, routes, key_hashes)


def _prints_to_the_journal() -> bool:
    """systemd names the device and inode of its log's stream, as the variable alone may be inherited."""
    if not (journal := os.environ.get("JOURNAL_STREAM")):
        return False
    output = os.fstat(sys.stdout.fileno())
    return journal == f"{output.st_dev}:{output.st_ino}"


def _server_keys(settings: Settings) -> tuple[list[str], str | None]:
    """The hashes to admit and, where the operator configured none, the server's own key, to be shown."""
    from pagewatch.api.keys import stored_key
    from pagewatch.domain.keys import key_hash

    if settings.api_key:
        return [*settings.api_key_hashes, key_hash(settings.api_key.get_secret_value())], None
    if settings.api_key_hashes:
        return settings.api_key_hashes, None
    key = stored_key(data_dir(settings))
    return [key_hash(key)], key


def _require(value: str | None, name: str) -> str:
    if not value:
        raise BadRequest(f"Set {PREFIX}{name.upper()}; the other settings need it.", code="invalid_setting")
    return value


def _named_urls_file(settings: Settings, configured: Path | None, noun: str) -> str:
    path = configured.expanduser() if configured else data_dir(settings) / f"{noun}.yaml"
    try:
        return path.read_text("utf-8-sig") if configured or path.exists() else ""
    except (OSError, UnicodeError) as error:
        raise BadRequest(f"Cannot read the {noun} in {path}: {error}", code="invalid_setting") from None


def _secret(name: str | None) -> str:
    if not name:
        return ""
    from pagewatch.aws.secrets import read_secret

    return read_secret(name)
