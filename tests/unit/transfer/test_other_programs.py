import json
import zipfile

import pytest
import yaml
from selectolax.lexbor import LexborHTMLParser

from pagewatch.domain.document import Document
from pagewatch.domain.job import JobSettings
from pagewatch.domain.reading import TextSettings
from pagewatch.noise.patterns import compile_pattern
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from pagewatch.transfer import urlwatch
from pagewatch.transfer.changedetection.backup import from_backup, from_store

URL = "https://example.com/"
PAGE = LexborHTMLParser('<div id="m"><b>0</b><p>1</p><p class="x y">2</p><i><p>3</p></i></div><p class="x">4</p>')


def texts(selector):
    return "".join(dict.fromkeys(node.text() for node in PAGE.css(selector)))


def from_urlwatch(text):
    [entry] = urlwatch.from_documents([yaml.safe_load(text)]).entries
    return entry


def test_a_urlwatch_job_keeps_what_has_a_counterpart_and_names_the_rest():
    entry = from_urlwatch(f"""
        name: 2027
        url: {URL}
        tags: [a]
        cookies: {{n: 1}}
        enabled: false
        ssl_no_verify: true
        filter:
          - css: {{selector: main, exclude: .ad, maxitems: 2}}
          - html2text: re
          - grepi: '(?i)sponsored'
          - re.sub: '(?<=id=)x'
          - sort
        diff_filter: [grep: '^[@+]']
    """)
    assert entry.paused
    assert entry.settings == {
        "url": URL,
        "name": "2027",
        "tags": ["a"],
        "cookies": {"n": "1"},
        "scope": "page",
        "selector": "main",
        "ignore": {"selectors": [".ad"], "patterns": ["^.*(?:(?i)sponsored).*$"]},
        "alert_on": "additions",
    }
    assert [note.split(": ", 1)[1].split(" (")[0] for note in entry.notes] == [
        "filter css: maxitems",
        "filter re.sub",
        "filter sort",
        "ssl_no_verify",
    ]


def test_chained_urlwatch_filters_each_look_inside_the_last():
    assert (
        texts(from_urlwatch(f"{{url: '{URL}', filter: 'element-by-id:m,css:.x,html2text'}}").settings["selector"])
        == "2"
    )


def test_a_jq_path_becomes_a_json_path():
    assert from_urlwatch(f"{{url: '{URL}', filter: [jq: '.items[].name']}}").settings["selector"] == "$.items[*].name"


def text_of(markup, selector=None):
    return read(Page(Document(URL, markup.encode(), "text/html")), TextSettings(selector=selector)).text


@pytest.mark.parametrize(
    ("filters", "text"),
    [("[xpath: '//p[last()]']", "2 4"), ("[xpath: //div, xpath: '//p[1]']", "1"), ("[css: 'p:contains(\"4\")']", "4")],
)
def test_urlwatchs_selectors_are_kept_in_their_own_language(filters, text):
    selector = from_urlwatch(f"{{url: '{URL}', filter: {filters}}}").settings["selector"]
    assert text_of("<div><p>1</p><p>2</p></div><p>4</p>", selector).split() == text.split()


def test_a_urlwatch_job_keeps_its_form_proxy_and_browser():
    posted = from_urlwatch(f"{{url: '{URL}', data: {{q: a b}}, https_proxy: 'http://me:hunter2@gate.test:3128'}}")
    assert (posted.settings["method"], posted.settings["body"], posted.settings["proxy"]) == (
        "POST",
        "q=a+b",
        "gate.test",
    )
    assert posted.settings["headers"] == {"Content-Type": "application/x-www-form-urlencoded"}
    assert "hunter2" not in repr(posted)
    rendered = from_urlwatch(f"{{navigate: '{URL}', wait_for: '#list', useragent: mine}}")
    assert rendered.settings.items() >= {"render": "always", "steps": [{"wait_for": "#list"}]}.items()
    assert (rendered.settings["headers"], rendered.notes) == ({"User-Agent": "mine"}, [])


def test_a_urlwatch_command_is_left_out():
    assert "command" in from_urlwatch("command: ls").fault


def from_watch(groups=None, application=None, **watch):
    settings = {"requests": {"time_between_check": {"hours": 3, "days": None}}, "application": application or {}}
    [entry] = from_store({"watching": {"u": {"url": URL, **watch}}, "settings": settings}, groups).entries
    return entry


def test_a_watch_inherits_from_its_groups_and_the_global_settings():
    entry = from_watch(
        groups={
            "g": {"title": "Shops", "subtractive_selectors": [".ad"]},
            "h": {"title": "By URL", "url_match_pattern": "*example.com*"},
            "i": {"title": "Other", "subtractive_selectors": ["main"]},
        },
        application={"global_subtractive_selectors": ["nav"], "notification_urls": ["discord://12/tok-en"]},
        title="Shop",
        tags=["g"],
        include_filters=["#a", "xpath://div[@id='b']"],
        time_between_check={"minutes": 5},
        time_between_check_use_default=True,
        trigger_text=["Sale"],
        filter_text_removed=False,
    )
    assert ["trigger_text" in note for note in entry.notes] == [True]
    assert entry.settings == {
        "url": URL,
        "name": "Shop",
        "tags": ["Shops", "By URL"],
        "interval_seconds": 10800,
        "scope": "page",
        "selector": "#a, xpath://div[@id='b']",
        "ignore": {"selectors": [".ad", "nav"]},
        "text_appears": ["Sale"],
        "alert_on": "additions",
        "notification": ["https://discord.com/api/webhooks/12/tok-en"],
    }


def test_ignored_text_masks_its_whole_line_in_any_case():
    plain, regex = from_watch(ignore_text=["Seen (by", "/id \\d+/"]).settings["ignore"]["patterns"]
    text = b"keep\nLast seen (by me)\nan ID 12 here"
    assert compile_pattern(plain).search(text)[0] == b"Last seen (by me)"
    assert compile_pattern(regex).search(text)[0] == b"an ID 12 here"


def test_one_filter_that_cannot_be_carried_widens_the_watch_rather_than_narrowing_it():
    entry = from_watch(include_filters=["#a", "jq:.a | length"])
    assert "selector" not in entry.settings
    assert "whole page" in entry.notes[0]


def test_a_restock_watch_becomes_a_product_with_conditions():
    settings = from_watch(processor="restock_diff", restock_settings={"price_change_min": 300}).settings
    assert settings["schema"] == "product"
    assert settings["conditions"] == [{"field": "price", "below": 300}, {"field": "availability", "equals": "InStock"}]


def test_what_is_lost_is_named_without_its_secrets():
    entry = from_watch(
        notification_urls=["tgram://hunter2/1"],
        fetch_backend="extra_browser_mine",
        check_unique_lines=True,
        time_between_check={"seconds": 10},
    )
    notes = " ".join(entry.notes)
    assert all(name in notes for name in ("tgram://", "fetch_backend", "check_unique_lines", "time_between_check"))
    assert "hunter2" not in notes
    assert entry.settings["interval_seconds"] == 60


def test_a_muted_watch_tells_nobody():
    assert "notification" not in from_watch(notification_muted=True, notification_urls=["discord://1/t"]).settings


def test_a_muted_or_paused_installation_stays_so():
    entry = from_watch(application={"all_muted": True, "all_paused": True}, notification_urls=["discord://1/t"])
    assert entry.paused
    assert "notification" not in entry.settings


@pytest.mark.parametrize(
    "markup",
    ["<h2>{}</h2>", "<ul><li>{}</ul>", "<ol><li><b>{}</b></ol>", "<blockquote><a href=/x>{}</a></blockquote>", "<p>{}"],
)
@pytest.mark.parametrize("rule", [r"/^Seen \d+$/", r"/^never$|^[^$]een [\d^]+$/", r"/^\s*\* Seen/", "seen 12"])
def test_an_ignore_rule_matches_through_our_markdown(markup, rule):
    [pattern] = from_watch(ignore_text=[rule]).settings["ignore"]["patterns"]
    line = text_of(markup.format("Seen 12")).encode()
    assert compile_pattern(pattern).search(line)[0] == line
    if rule.startswith("/"):
        assert not compile_pattern(pattern).search(text_of(markup.format("Not seen 12")).encode())


def test_ignored_words_may_run_into_a_link():
    [pattern] = from_watch(ignore_text=["posted by Ana on"]).settings["ignore"]["patterns"]
    assert compile_pattern(pattern).search(text_of("<p>Posted by <a href=/ana>Ana</a> on Monday").encode())


@pytest.mark.parametrize("watch", [{"include_filters": ["json:$..price"]}, {"track_ldjson_price_data": "accepted"}])
def test_json_filters_read_a_pages_structured_data(watch):
    markup = '<p>Tent</p><script type="application/ld+json">{"offers": {"price": 249}}</script>'
    text = text_of(markup, from_watch(**watch).settings["selector"])
    assert "249" in text
    assert "Tent" not in text


def test_headers_come_from_every_place_and_templates_are_named(tmp_path):
    settings = {"requests": {"default_ua": {"html_requests": "Default"}}, "headers": {"x-all": "1"}}
    watch = {"url": URL, "headers": {"X-Key": "old", "X-Now": "{% now 'utc' %}", "X-Json": "{%22a", "Host": "h"}}
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.writestr("changedetection.json", json.dumps({"settings": settings}))
        archive.writestr("w/watch.json", json.dumps(watch))
        archive.writestr("w/headers.txt", "\ufeff# A: comment\r\nx-key: a:b\r\n")
    [entry] = from_backup(str(tmp_path / "backup.zip")).entries
    assert entry.settings["headers"] == {"User-Agent": "Default", "X-Key": "a:b", "X-Json": "{%22a", "X-All": "1"}
    assert [note.split()[4] for note in entry.notes] == ["X-Now", "Host"]


def test_a_request_keeps_its_method_body_and_proxy():
    settings = from_watch(method="POST", body="q=1", proxy="ui-0Office (EU)").settings
    assert (settings["method"], settings["body"], settings["proxy"]) == ("POST", "q=1", "Office -EU-")
    assert "proxy" not in from_watch(proxy="no-proxy").settings
    assert "templates" in from_watch(method="POST", body="{{ now }}").fault


def test_browser_steps_are_carried_over_or_named_without_their_values():
    steps = [
        ("Goto site", "", ""),
        ("Enter text in field", "//input[@name='p']", "hunter2"),
        ("Press Enter", "", ""),
        ("Wait for text in element", "main", "Hello"),
        ("Remove elements", ".ad", ""),
        ("Execute JS", "", "hunter2()"),
        ("Enter text in field", "#code", "{{ hunter2 }}"),
        ("Choose one", "", ""),
    ]
    rows = [dict(zip(("operation", "selector", "optional_value"), step, strict=True)) for step in steps]
    entry = from_watch(application={"fetch_backend": "html_webdriver"}, browser_steps=rows, webdriver_delay=2)
    settings = JobSettings.from_caller(entry.settings)
    assert (settings.render, settings.ignore.selectors) == ("always", [".ad"])
    assert settings.steps[0].fill == "//input[@name='p']"
    assert [step.action for step in settings.steps] == ["fill", "press", "wait_for", "wait"]
    assert [note.split('"')[1] for note in entry.notes] == ["Execute JS", "Enter text in field"]
    assert "hunter2" not in repr(entry.notes)


def test_any_other_setting_is_named_and_what_a_watch_only_records_is_not():
    group = {"title": "Shops", "extract_text": ["/x/"], "notification_format": "System default"}
    state = {"last_checked": 9, "page_title": "P", "conditions": [{"field": "None", "operator": "None", "value": ""}]}
    entry = from_watch(
        {"g": group}, tags=["g"], from_a_later_version=1, filter_failure_notification_send=False, **state
    )
    assert entry.notes == [
        "not carried over: from_a_later_version, filter_failure_notification_send",
        'not carried over: extract_text of the group "Shops"',
    ]
    settings = {"application": {"render_anchor_tag_content": True, "pager_size": 50}, "requests": {"timeout": 45}}
    assert from_store({"watching": {}, "settings": settings}).notes[-1].endswith(": render_anchor_tag_content.")
