"""What `pagewatch list` loads, in a fresh process. Loading modules is most of the time that it takes."""

import subprocess
import sys

SLOW_LIBRARIES = {
    "apprise",
    "boto3",
    "httpx",
    "lxml",
    "rapidfuzz",
    "re2",
    "rich",
    "selectolax",
    "ssl",
    "warcio",
    "yaml",
}
SLOW_PARTS = ("crawl", "diff", "extract", "fetch.browser", "fetch.http", "page", "scheduler.runner", "check.pipeline")


def test_list_loads_nothing_that_fetches_reads_or_compares_pages(cli, site):
    cli(f"add {site.put('/p', '<p>Open today</p>')} --name Shop --notify {site.url}/hook")
    command = [sys.executable, "-X", "importtime", "-m", "pagewatch", "list"]
    listed = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in listed.stderr.splitlines()}
    assert "Shop" in listed.stdout
    assert "pagewatch.store.sqlite" in modules
    assert not modules & {*SLOW_LIBRARIES, *(f"pagewatch.{part}" for part in SLOW_PARTS)}


def test_help_does_not_load_the_settings():
    command = [sys.executable, "-X", "importtime", "-m", "pagewatch", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ("import" in shown.stdout, "pydantic" in shown.stderr) == (True, False)
