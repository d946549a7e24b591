"""The commands that need no job: diff, scrape, keygen and completion."""

from __future__ import annotations

from typing import Any

import click

from pagewatch.cli import job_flags
from pagewatch.cli.common import Exit, connect, exit_code_option, json_option
from pagewatch.cli.diffs import show_diff
from pagewatch.cli.step_flag import milliseconds
from pagewatch.cli.terminal import one_line, say, say_json
from pagewatch.domain.spelling import whole_url
from pagewatch.errors import BadRequest, PagewatchError


@click.command()
@click.argument("old", type=click.Path(allow_dash=True))
@click.argument("new", type=click.Path(allow_dash=True))
@click.option("--selector", metavar="CSS", help="Only this part of each; a JSONPath for JSON.")
@click.option("--ignore", metavar="CSS...", multiple=True, help="Leave this part out.")
@exit_code_option
@json_option
def diff(old: str, new: str, selector: str | None, ignore: tuple[str, ...], exit_code: bool, as_json: bool) -> int:
    """Print the unified diff of two files, reading HTML as markdown."""
    from pagewatch.diff.text import unified

    if old == new == "-":
        raise click.UsageError("Only one of the two can be standard input.")
    before, after = (_text_of(path, selector, ignore) for path in (old, new))
    if as_json:
        with connect() as client:
            say_json(client.diff({"previous": {"markdown": before}, "current": {"markdown": after}}))
    elif before != after:
        show_diff(unified(before, after))
    return Exit.CHANGED if exit_code and before != after else 0


def _text_of(path: str, selector: str | None, ignore: tuple[str, ...]) -> str:
    import mimetypes

    from pagewatch.domain.document import Document
    from pagewatch.domain.reading import Ignore, TextSettings
    from pagewatch.page.parsed import Page
    from pagewatch.reading.read import read, validate_text_settings
    from pagewatch.transfer.files import WESTERN_SITE, read_bytes

    # The limits on a job's settings are for what is stored, and do not apply here.
    settings = TextSettings.model_construct(
        selector=selector, ignore=Ignore.model_construct(selectors=list(ignore)), noise="off"
    )
    validate_text_settings(settings)
    media_type = mimetypes.guess_type(path)[0] or ""
    # Markup gets no address, as its links would be resolved against it.
    url = WESTERN_SITE if media_type in ("text/plain", "text/csv") else ""
    document = Document(url=url, body=read_bytes(path), content_type=media_type)
    try:
        return read(Page(document), settings).text
    except PagewatchError as error:
        if error.code == "empty_body":
            return ""
        raise BadRequest(f"{path}: {error.message}", code=error.code) from None


@click.command()
@click.argument("url")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "html", "rawHtml", "links", "json"], case_sensitive=False),
    help="markdown by default, or json with --product or --schema.",
)
@click.option("--selector", metavar="CSS...", multiple=True, help="Only this part of the page.")
@click.option("--ignore", metavar="CSS...", multiple=True, help="Leave this part out.")
@click.option("--whole-page", is_flag=True, help="Keep navigation and footers.")
@click.option("--schema", metavar="FILE", help="Extract the fields of this JSON Schema; a file, or the JSON itself.")
@click.option("--product", is_flag=True, help="Extract the name, price and availability of a product.")
@click.option("--header", metavar="NAME:VALUE...", multiple=True, help="Send this header.")
@click.option("--render/--no-render", default=None, help="Use a browser, or not. By default, if the page needs one.")
@click.option("--wait", metavar="TIME", help="Use a browser, and wait at least this long, such as 2s or 500ms.")
@click.option("--json", "as_json", is_flag=True, help="Print the API's whole answer.")
def scrape(url: str, form: str | None, as_json: bool, **options: Any) -> None:
    """Fetch a page, and print it as markdown."""
    schema = job_flags.read({name: options[name] or None for name in ("schema", "product")})({}).get("schema")
    if form == "json" and schema is None:
        raise BadRequest("--format json needs --product or --schema. For the whole answer as JSON, give --json.")
    if form not in (None, "json") and schema is not None and not as_json:
        raise BadRequest(f"--format {form} shows no fields. Leave it out, or give --json for both.")
    form = form or ("markdown" if schema is None else "json")
    if options["wait"] and options["render"] is False:
        raise BadRequest("--wait waits in a browser, so it cannot go with --no-render.")
    request = {
        "url": whole_url(url),
        "formats": [form],
        "includeTags": options["selector"],
        "excludeTags": options["ignore"],
        "onlyMainContent": not options["whole_page"],
        "headers": job_flags.headers(options["header"]),
        "jsonSchema": schema,
    }
    if options["render"] is not None:
        request["renderJs"] = options["render"]
    if options["wait"] is not None:
        request["waitFor"] = milliseconds(options["wait"], "--wait")
    with connect() as client:
        answer = client.scrape(request)
    content = answer["data"].get(form)
    if as_json or form == "json":
        say_json(answer if as_json else content)
    else:
        say("\n".join(content) if isinstance(content, list) else (content or "").replace("\r\n", "\n"))
    if (warning := answer["data"].get("warning")) and not as_json:
        say((one_line(warning), "warn"), aside=True)


@click.command()
@json_option
def keygen(as_json: bool) -> None:
    """Print a new API key, and its SHA-256 for a stack's ApiKeyHashes."""
    from pagewatch.domain.keys import key_hash, new_key

    key = new_key()
    if as_json:
        say_json({"key": key, "sha256": key_hash(key)})
    else:
        say(f"key:    {key}\nsha256: {key_hash(key)}")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print the script that completes commands, options and jobs.

    For example, put this in ~/.bashrc: eval "$(pagewatch completion bash)"
    """
    from click.shell_completion import shell_complete

    return shell_complete(context.find_root().command, {}, "pagewatch", "_PAGEWATCH_COMPLETE", f"{shell}_source")
