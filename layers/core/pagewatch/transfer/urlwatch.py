"""urlwatch's urls.yaml, and the jobs.yaml of its fork webchanges: one YAML document for each job."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from pagewatch.domain.browser import MAX_WAIT_MS
from pagewatch.domain.imported import WHOLE_PAGE_ALERTS, ImportedFile, ImportedJob
from pagewatch.selectors.syntax import is_json_path, is_xpath
from pagewatch.transfer.expressions import as_xpath, ignore_pattern, ignore_selector, is_valid_selector, step_selector
from pagewatch.transfer.request_settings import carry_headers, proxy_name

_CARRIED = {
    *("kind", "url", "navigate", "name", "tags", "headers", "cookies", "enabled", "filter", "diff_filter"),
    *("method", "data", "http_proxy", "https_proxy", "useragent", "wait_for", "max_tries"),
    # Only webchanges has these.
    *("filters", "diff_filters", "differ", "additions_only", "deletions_only", "params", "data_as_json", "proxy"),
    *("use_browser", "wait_for_selector", "wait_for_timeout", "referer", "http_credentials"),
}
# Every page is read as tidy text, whatever its format.
_BUILT_IN = {
    *("html2text", "beautify", "absolute_links", "pdf2text", "pypdf", "csv2text", "ical2text"),
    *("format-json", "jsontoyaml", "pretty-xml", "format-xml", "strip", "striplines"),
}
_BY_ATTRIBUTE = {"element-by-id": "id", "element-by-class": "class", "element-by-style": "style"}
_ALERT_ON = {r"^\+": "additions", "^[+]": "additions", "^[@+]": "additions", "^-": "removals", "^[@-]": "removals"}


def from_documents(documents: list[Any]) -> ImportedFile:
    entries = [_entry(f"job {number}", job) for number, job in enumerate(documents, 1)]
    note = "This file has no schedule and no reporters: give --every and --notify for them."
    return ImportedFile(entries, notes=[note, WHOLE_PAGE_ALERTS])


def _entry(place: str, job: dict[str, Any]) -> ImportedJob:
    entry = ImportedJob(place, paused=True if job.get("enabled") is False else None)
    tags = job.get("tags") or []
    entry.set(
        url=_with_parameters(job.get("url") or job.get("navigate"), job.get("params")),
        name=job.get("name") and str(job["name"]),
        tags=[tags] if isinstance(tags, str) else [str(tag) for tag in tags],
        scope="page",
        failures_to_alert=min(job["max_tries"], 100) if isinstance(job.get("max_tries"), int) else None,
        cookies={name: str(value) for name, value in (job.get("cookies") or {}).items()},
    )
    if "command" in job:
        entry.fault = "command: pagewatch runs no shell commands"
        return entry
    _carry_request(entry, job)
    _carry_browser(entry, job)
    filters = _filters(job.get("filters") or job.get("filter"))
    kinds = [kind for kind, _ in filters]
    for at, (kind, argument) in enumerate(filters):
        _carry_filter(entry, kind, argument)
        if kind in ("grepi", "delete_lines_containing", "re.sub") and "html2text" in kinds[at:]:
            entry.notes.append(f"filter {kind}: now applies to the page's text, and no longer to its markup")
    _carry_direction(entry, job)
    if lost := [str(key) for key in job if key not in _CARRIED and job[key]]:
        entry.lose(", ".join(lost))
    return entry


def _with_parameters(url: Any, parameters: Any) -> Any:
    if not (url and parameters):
        return url
    parts = urlsplit(url)
    return parts._replace(query="&".join(filter(None, [parts.query, _as_form(parameters)]))).geturl()


def _as_form(data: Any) -> str:
    if isinstance(data, list):
        return urlencode([tuple(pair) for pair in data])
    return urlencode(data, doseq=True) if isinstance(data, dict) else str(data)


def _carry_request(entry: ImportedJob, job: dict[str, Any]) -> None:
    data, is_json = job.get("data"), job.get("data_as_json")
    method = str(job.get("method") or ("GET" if data is None else "POST")).upper()
    headers = {name: job[key] for name, key in (("User-Agent", "useragent"), ("Referer", "referer")) if job.get(key)}
    if method != "GET":
        entry.set(method=method)
    if method != "GET" and data is not None:
        entry.set(body=json.dumps(data, default=str) if is_json and not isinstance(data, str) else _as_form(data))
        headers["Content-Type"] = "application/json" if is_json else "application/x-www-form-urlencoded"
    elif data:
        entry.lose("data", "a GET request has no body")
    carry_headers(
        entry, headers | {str(name).title(): str(value) for name, value in (job.get("headers") or {}).items()}
    )
    is_https = str(entry.settings.get("url")).lower().startswith("https")
    if proxy := job.get("proxy") or job.get("https_proxy" if is_https else "http_proxy"):
        _carry_proxy(entry, str(proxy))
    if "://" in (login := str(job.get("http_credentials") or "")):
        entry.lose("http_credentials", "they name a site of their own; give --user if it is the page's")
    elif login:
        username, _, password = login.partition(":")
        entry.set(basic_auth={"username": username, "password": password})


def _carry_browser(entry: ImportedJob, job: dict[str, Any]) -> None:
    if "navigate" in job or job.get("use_browser"):
        entry.set(render="always")
    steps: list[dict[str, Any]] = []
    for key in ("wait_for", "wait_for_selector"):
        for awaited in filter(None, job[key] if isinstance(job.get(key), list) else [job.get(key)]):
            is_to_appear = not isinstance(awaited, dict) or awaited.get("state") in (None, "visible", "attached")
            if is_to_appear and (selector := step_selector(_main_argument(awaited, "selector"))):
                steps.append({"wait_for": selector})
            else:
                entry.lose(key)
    if isinstance(seconds := job.get("wait_for_timeout"), int | float) and seconds > 0:
        steps.append({"wait": round(min(seconds * 1000, MAX_WAIT_MS))})
    entry.set(steps=steps)


def _carry_direction(entry: ImportedJob, job: dict[str, Any]) -> None:
    for kind, argument in _filters(job.get("diff_filters") or job.get("diff_filter")):
        if kind in ("grep", "keep_lines_containing") and (only := _ALERT_ON.get(_line_pattern(kind, argument))):
            entry.set(alert_on=only)
        else:
            entry.lose(f"diff_filter {kind}")
    differ = job["differ"] if isinstance(job.get("differ"), dict) else {"name": job.get("differ")}
    for key, only in (("additions_only", "additions"), ("deletions_only", "removals")):
        if job.get(key) or differ.get(key):
            entry.set(alert_on=only)
    if differ.get("name") not in (None, "unified"):
        entry.lose(f"differ {differ['name']}")


def _carry_proxy(entry: ImportedJob, url: str) -> None:
    """A job holds only a proxy's name, so the proxy is named after its host."""
    try:
        name = proxy_name(urlsplit("//" + url.rpartition("@")[2].rpartition("://")[2]).hostname or "")
    except ValueError:
        name = proxy_name("")
    entry.set(proxy=name)
    entry.notes.append(f'proxy: its URL must be in PAGEWATCH_PROXIES_FILE, under the name "{name}"')


def _filters(chain: Any) -> list[tuple[str, Any]]:
    """Each filter's name and argument, from a list of names and one-key mappings or the older "name:argument,name"."""
    if isinstance(chain, str):
        return [(kind.strip(), argument) for kind, _, argument in (step.partition(":") for step in chain.split(","))]
    return [(step, None) if isinstance(step, str) else next(iter(step.items())) for step in chain or []]


def _main_argument(argument: Any, key: str) -> str:
    """A filter takes its main argument either alone or in a mapping under `key`."""
    return str(argument.get(key, "") if isinstance(argument, dict) else argument or "")


def _line_pattern(kind: str, argument: Any) -> str:
    """grep and grepi take a pattern. Their successors in webchanges take plain text, unless it is under `re`."""
    is_pattern = kind.startswith("grep") or (isinstance(argument, dict) and "re" in argument)
    return _main_argument(argument, "re") if is_pattern else re.escape(_main_argument(argument, "text"))


def _carry_filter(entry: ImportedJob, kind: str, argument: Any) -> None:
    options = argument if isinstance(argument, dict) else {}
    if kind in ("grepi", "delete_lines_containing"):
        ignore_pattern(entry, _line_pattern(kind, argument), f"filter {kind}", whole_line=True)
    elif kind == "re.sub" and not options.get("repl"):
        ignore_pattern(entry, _main_argument(argument, "pattern"), "filter re.sub")
    elif kind in ("css", "xpath", "jq") or kind.startswith("element-by-"):
        _narrow(entry, kind, _selector(kind, argument))
        if exclude := options.get("exclude"):
            ignore_selector(entry, as_xpath(exclude) if kind == "xpath" else exclude, f"filter {kind}: exclude")
        for option in sorted(options.keys() & {"skip", "maxitems", "sort", "namespaces"}):
            entry.lose(f"filter {kind}: {option}")
    elif kind not in _BUILT_IN:
        entry.lose(f"filter {kind}")


def _selector(kind: str, argument: Any) -> str | None:
    if attribute := _BY_ATTRIBUTE.get(kind):
        return '[{}="{}"]'.format(attribute, _main_argument(argument, attribute).replace('"', r"\""))
    if kind == "xpath":
        return as_xpath(_main_argument(argument, "path"))
    if kind == "jq":
        query = _main_argument(argument, "query").strip()
        is_path = re.fullmatch(r"(?:\.\w+|\.?\[\d*\])+", query)
        return "$" + query.replace(".[", "[").replace("[]", "[*]") if is_path else None
    return _main_argument(argument, "selector" if kind == "css" else "tag")


def _narrow(entry: ImportedJob, kind: str, selector: str | None) -> None:
    """Each filter of a chain looks inside what the one before it found."""
    outer = entry.settings.get("selector")
    combined = _inside(outer, selector) if outer and selector else selector
    if combined and is_valid_selector(combined):
        entry.set(selector=combined)
    else:
        entry.lose(f"filter {kind}", "more of the page is watched; narrow it with `pagewatch edit --selector`")


def _inside(outer: str, inner: str) -> str | None:
    """One selector for `inner` within `outer`, where both are CSS or both are XPath."""
    if is_json_path(outer) or is_json_path(inner) or is_xpath(outer) != is_xpath(inner):
        return None
    if not is_xpath(outer):
        return f":is({outer}) :is({inner}), :is({outer}):is({inner})"
    is_one_path = inner.startswith("//") and "|" not in inner
    return f"({outer.removeprefix('xpath:')}){inner}" if is_one_path else None
