"""Bookmarks, OPML, Distill and webchanges, and values in YAML, each read from a file as `import` reads it."""

import json

import pytest

from pagewatch.domain.job import JobSettings
from pagewatch.errors import BadRequest
from pagewatch.transfer.sources import read_source

A, B = "https://example.com/a?x=1&copy=2", "https://example.com/b"


@pytest.fixture
def entries(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_source(str(tmp_path / "file")).entries

    return read


NETSCAPE = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<!-- This is an automatically generated file. -->
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
<DL><p>
  <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bookmarks bar</H3>
  <DL><p>
    <DT><H3>Work</H3>
    <DD>What I watch
    <DL><p>
      <DT><H3>Rivals</H3>
      <DL><p><DT><A HREF="{A}" ICON="data:image/png;base64,AAAA">Café &amp; Co</A></DL><p>
    </DL><p>
    <HR><DT><A HREF="{B}">{B}</A>
    <DT><A HREF="javascript:void(0)">Share</A>
  </DL><p>
</DL>"""
OPML = f"""<?xml version="1.0"?><opml version="2.0"><head><title>Feeds</title></head><body>
<outline text="Work"><outline title="Rivals">
  <outline type="rss" text="Café &amp; Co" xmlUrl="{A.replace("&", "&amp;")}" htmlUrl="https://example.com/"/>
</outline></outline>
<outline type="link" url="{B}"/><outline text="Share" xmlurl="file:///feed.xml"/></body></opml>"""


def tree(title, address):
    rivals = {title: "Rivals", "children": [{title: "Café & Co", address: A}]}
    others = [{title: "", address: B}, {title: "a separator"}, {title: "Share", address: "place:sort=8"}]
    return {title: "toolbar", "children": [{title: "Work", "children": [rivals]}, *others]}


CHROME = {"checksum": "0", "roots": {"bookmark_bar": tree("name", "url"), "sync_transaction_version": "1"}}
FIREFOX = {"children": [tree("title", "uri"), tree("title", "uri") | {"root": "tagsFolder"}]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", [NETSCAPE, NETSCAPE.partition("</H1>")[2], OPML, CHROME, FIREFOX])
def test_links_become_jobs_and_their_folders_tags(entries, tmp_path, content, encoding):
    first, second = entries(content, encoding)
    assert first.settings == {"url": A, "name": "Café & Co", "tags": ["Work", "Rivals"]}
    assert second.settings == {"url": B}
    [note] = read_source(str(tmp_path / "file")).notes
    assert '"Share": a ' in note


def test_a_page_in_two_folders_is_one_job(entries):
    folders = "".join(f'<DT><H3>{name}</H3><DL><DT><A HREF="{B}" TAGS="x, y">B</A></DL>' for name in ("One", "Two"))
    [entry] = entries(f"<DL>{folders}</DL>")
    assert entry.settings["tags"] == ["One", "x", "y", "Two"]


@pytest.mark.parametrize("content", ["<!DOCTYPE NETSCAPE-Bookmark-file-1><DL></DL>", "<opml><body/></opml>"])
def test_a_list_with_no_address_says_so(entries, content):
    with pytest.raises(BadRequest, match="with a web address"):
        entries(content)


def monitor(includes=(), excludes=(), schedule=("INTERVAL", {"interval": 600}), config=None, index=0, **more):
    frame = {"index": index, "includes": list(includes), "excludes": list(excludes)}
    config = {"selections": [{"frames": [frame], "dynamic": True, "delay": 0}], "dataAttr": "text"} | (config or {})
    schedule = {"type": schedule[0], "params": schedule[1]}
    return {"data": [{"uri": B, "config": json.dumps(config), "schedule": json.dumps(schedule), **more}]}


def css(expression):
    return {"type": "css", "expr": expression, "fields": [{"type": "builtin", "name": "text"}]}


def test_a_distill_monitor(entries):
    parts = [css(".fees"), {"type": "xpath", "expr": "//h1"}]
    [entry] = entries(monitor(parts, [css(".ad")], name="Fees", tags=["a"], state=45, content_type=2))
    expected = {"name": "Fees", "tags": ["a"], "selector": ".fees, //h1", "ignore": {"selectors": [".ad"]}}
    assert entry.settings == expected | {"url": B, "scope": "page", "interval_seconds": 600}
    assert (entry.paused, entry.notes) == (True, [])


@pytest.mark.parametrize(
    ("given", "named", "carried"),
    [
        ({"includes": [css(".a"), {"type": "js", "expr": "f()"}]}, "script", {"selector": None}),
        ({"includes": [css(".a")], "index": 2}, "frame", {"selector": None}),
        ({"excludes": [{"type": "js", "expr": "f()"}]}, "exclusion", {"ignore": None}),
        ({"config": {"regexp": {"expr": "\\d+", "flags": "gim"}}}, "regexp", {}),
        ({"config": {"includeStyle": True}}, "includeStyle", {}),
        ({"rule": {"config": "{}"}}, "every change alerts", {}),
        ({"schedule": ("INTERVAL", {"interval": 5})}, "shortest", {"interval_seconds": 60}),
        ({"schedule": ("INTERVAL", {"interval": 2592000})}, "paused", {"interval_seconds": None}),
        ({"schedule": ("RANDOM", {"min": 100, "max": 300})}, "mean", {"interval_seconds": 200}),
        ({"schedule": ("SLOT", {})}, "SLOT", {"interval_seconds": None}),
    ],
)
def test_what_a_distill_monitor_loses_is_named(entries, given, named, carried):
    [entry] = entries(monitor(**given))
    assert [named in note for note in entry.notes] == [True]
    assert {name: entry.settings.get(name) for name in carried} == carried


def test_one_damaged_monitor_does_not_stop_the_others(entries):
    damaged, plain = entries({"data": [{"uri": A, "config": "{"}, {"uri": B, "config": None}]})
    assert ("config" in damaged.fault, plain.fault) == (True, None)


@pytest.mark.parametrize(
    ("keys", "carried"),
    [
        ("filters: [css: .fees, html2text, absolute_links]", {"selector": ".fees"}),
        ("filters: [delete_lines_containing: a.b]", {"ignore": {"patterns": [r"^.*(?:a\.b).*$"]}}),
        ("filters: [delete_lines_containing: {re: a.b}]", {"ignore": {"patterns": ["^.*(?:a.b).*$"]}}),
        ("diff_filters: [keep_lines_containing: {re: '^[@+]'}]", {"alert_on": "additions"}),
        ("additions_only: true", {"alert_on": "additions"}),
        ("differ: {name: unified, deletions_only: true}", {"alert_on": "removals"}),
        ("params: {q: a b, n: 007}", {"url": f"{B}?q=a+b&n=007"}),
        (
            "data: {value: 1}\ndata_as_json: true",
            {"body": '{"value": 1}', "headers": {"Content-Type": "application/json"}},
        ),
        ("max_tries: 5", {"failures_to_alert": 5}),
        ("http_credentials: 'me:a:b'", {"basic_auth": {"username": "me", "password": "a:b"}}),
        (
            "use_browser: true\nwait_for_selector: [.a, {selector: .b}]\nwait_for_timeout: 1.5",
            {"render": "always", "steps": [{"wait_for": ".a"}, {"wait_for": ".b"}, {"wait": 1500}]},
        ),
    ],
)
def test_the_keys_of_webchanges_are_carried_over(entries, keys, carried):
    [entry] = entries(f"url: {B}\n{keys}")
    assert (entry.settings.items() >= carried.items(), entry.notes) == (True, [])
    JobSettings.from_caller(entry.settings)


@pytest.mark.parametrize(
    "keys",
    ["differ: image", "wait_for_selector: {selector: .a, state: hidden}", "filters: [sort]", "initialization_js: f()"],
)
def test_what_a_webchanges_job_loses_is_named(entries, keys):
    [entry] = entries(f"url: {B}\n{keys}")
    assert [keys.partition(":")[0].removesuffix("s") in note for note in entry.notes] == [True]


@pytest.mark.parametrize("typed", ["7", "007", "1.10", "0x1F", "12:30", "1_000", "no", "True", "2027-01-02"])
@pytest.mark.parametrize(
    "layout",
    [
        "jobs:\n- url: URL\n  cookies: {a: TYPED}\n  headers: {A: TYPED}",
        "x-a: &a {A: TYPED}\ndefaults: {cookies: {a: TYPED}}\njobs: [{url: URL, headers: {<<: *a}}]",
        "url: URL\ncookies: {a: TYPED}\nheaders: {A: TYPED}",
    ],
)
def test_a_cookie_or_a_header_is_sent_as_it_was_typed(entries, layout, typed):
    [entry] = entries(layout.replace("URL", B).replace("TYPED", typed))
    assert JobSettings.from_caller(entry.settings).request_headers() == (("a", typed), ("cookie", f"a={typed}"))


def test_numbers_stay_numbers_in_a_schema_and_may_be_cookies_in_json(entries):
    [entry] = entries(f"jobs: [{{url: '{B}', name: 2027, schema: {{properties: {{name: {{maxLength: 5}}}}}}}}]")
    assert (entry.settings["name"], entry.settings["schema"]["properties"]["name"]) == ("2027", {"maxLength": 5})
    assert JobSettings.from_caller({"url": B, "cookies": {"a": 7}, "headers": {"A": 2}}).cookies == {"a": "7"}


@pytest.mark.parametrize(
    ("typed", "fetched"),
    [
        ("webcal://example.com/a.ics", "https://example.com/a.ics"),
        ("WEBCALS://me:pw@example.com/a.ics", "https://me:pw@example.com/a.ics"),
        ("webcal://example.com:80/a.ics", "http://example.com:80/a.ics"),
        ("webcal://me:pw@127.0.0.1:8000/a.ics", "http://me:pw@127.0.0.1:8000/a.ics"),
        ("webcals://127.0.0.1/a.ics", "https://127.0.0.1/a.ics"),
        ("webcal://https://example.com/a.ics", "https://example.com/a.ics"),
        ("feed://example.com/rss", "https://example.com/rss"),
    ],
)
def test_a_subscription_is_fetched_from_the_web(entries, typed, fetched):
    for content in (typed, f"name,url\nBins,{typed}", f"jobs: ['{typed}']", f'<DL><DT><A HREF="{typed}">Bins</A>'):
        [entry] = entries(content)
        assert JobSettings.from_caller(entry.settings).url == fetched
