"""The documents that a page, or a site's pages, link to."""

from base64 import b64decode

import pytest

from pagewatch.check import linked_documents
from pagewatch.crawl.documents import rounds
from pagewatch.domain.document import Document
from pagewatch.domain.site_rows import DocumentLinks, FoundChange, SitePage
from pagewatch.domain.time import DAY, HOUR, SECOND, iso
from pagewatch.errors import AddressRefused, Postponed, TooLarge
from tests.support.office_files import docx
from tests.support.redlines import word_lines
from tests.support.world import HOOK, START, URL, http_error

RULES, FEES = "https://files.example/rules.docx", "https://shop.example/fees.docx"
LONGER = "Permits are issued for the inner basin, and each runs for one calendar year from the day that it is granted."


def word(text, url=RULES, **more):
    return Document(url, docx(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"), "application/octet-stream", **more)


def page(*links, extra=""):
    items = "".join(link if "<" in link else f'<li><a href="{link}">File {n}</a>' for n, link in enumerate(links))
    footer = '<footer><a href="/privacy">Privacy</a> <a href="/a">About</a> <a href="/b">Jobs</a> © Quay</footer>'
    return f"<title>Rules</title><main><h1>Rules</h1><p>{LONGER}</p><ul id=files>{items}</ul>{extra}</main>{footer}"


def watched(world, *links, **settings):
    world.web.pages = {RULES: word("Apply by May."), FEES: word("The fee is $20.", FEES)} | world.web.pages
    job = world.create(page(*links or (RULES, FEES)), documents=True, notification=HOOK, **settings)
    world.tick()
    return job


def later(world, pages=None):
    """The alerts of the next scheduled check."""
    world.web.pages |= pages or {}
    known = len(world.received())
    world.tick(3600)
    return world.received()[known:]


def asked(world):
    return {request.url for request in world.web.requests}


def test_a_changed_document_behind_an_unchanged_link_alerts_once_with_its_diff(world):
    job = watched(world)
    assert (world.job(job)["linked_documents"], world.job(job).get("warning"), world.received()) == (2, None, [])
    assert asked(world) == {URL, RULES, FEES}
    [alert] = later(world, {RULES: word("Apply by June.")})
    assert alert["diff_summary"].startswith("1 document changed. /rules.docx")
    assert "-Apply by May.\n+Apply by June." in alert["diff"]["text"]
    assert later(world) == world.engine.state.rows(FoundChange, job, limit=1) == []

    [change] = alert["pages"]
    redline = world.ask("compare", job_id=job, before=change["before"], after=change["after"], format="docx")
    assert word_lines(b64decode(redline["comparison"]["body_base64"]), accept=False) == ["Apply by May."]
    was = world.ask("version", job_id=job, page="rules.docx", at=iso(START))["version"]
    assert (was["markdown"], was["replaced_at"]) == ("Apply by May.", iso(START + HOUR))
    assert world.ask("version", job_id=job, page=RULES)["version"]["last_seen_at"] == iso(START + 2 * HOUR)


def test_the_page_and_a_document_that_change_together_both_alert(world):
    watched(world)
    alerts = later(world, {URL: page(RULES, FEES, extra="<p>Closed in May."), FEES: word("The fee is $25.", FEES)})
    assert [bool(alert.get("pages")) for alert in alerts] == [False, True]


def test_an_unchanged_check_is_one_write_and_no_blob(world, monkeypatch):
    world.web.pages[RULES] = word("Apply by May.", etag='"1"')
    job = watched(world)
    written, commit = [], world.engine.state.commit
    monkeypatch.setattr(world.engine.state, "commit", lambda put, remove=(): written.extend(put) or commit(put, remove))
    monkeypatch.setattr(world.engine.blobs, "get", None)
    monkeypatch.setattr(world.engine.blobs, "put", None)
    assert world.scheduled_check(job) == "unchanged"
    assert [row.kind for row in written] == ["job"]
    assert {request.url: request.etag for request in world.web.requests[-3:]} == {URL: None, RULES: '"1"', FEES: None}
    assert world.job(job)["staleness_seconds"] == -3600


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_check_that_is_asked_for_starts_a_round(world, is_paused):
    job = watched(world)
    if is_paused:
        world.ask("pause", job_id=job)
    world.web.pages[RULES] = word("Apply by June.")
    assert world.check(job)["type"] == "watch.unchanged"
    world.tick()
    assert len(world.received()) == 1
    assert world.job(job).get("staleness_seconds") == (None if is_paused else -3600)


def test_credentials_stay_with_their_origin(world):
    others = ["http://shop.example/a.pdf", "https://shop.example:8443/a.pdf", "https://cdn.shop.example/b.pdf"]
    secrets = {"headers": {"X-Token": "tidemark", "Accept-Language": "fr"}, "cookies": {"id": "tidemark"}}
    url = URL.replace("://", "://me:tidemark@")
    watched(
        world,
        RULES,
        FEES,
        *others[1:],
        others[0].replace("a.pdf", "c.pdf"),
        url=url,
        method="POST",
        body="tidemark",
        **secrets,
    )
    sent = {request.url.replace("me:tidemark@", ""): request for request in world.web.requests[1:]}
    assert len(sent) == 5
    for address, request in sent.items():
        assert (request.method, request.body, dict(request.headers)["accept-language"]) == ("GET", None, "fr")
        assert ("tidemark" in request.url, "tidemark" in str(request.headers)) == (address == FEES,) * 2


@pytest.mark.parametrize(
    "answer",
    [
        http_error(404),
        http_error(503),
        TooLarge("The file is too large."),
        AddressRefused("That address is private."),
        f"<h1>Our new library</h1><p>{LONGER}",
        Document(RULES, b'{"error": "expired"}', "application/json"),
        Document(RULES, word("Apply by May.").body[:60]),
        Document(RULES, b""),
    ],
)
def test_a_document_that_fails_is_a_warning_at_once_and_an_alert_if_it_lasts(world, answer):
    job = watched(world)
    assert later(world, {RULES: answer}) == []
    assert RULES in world.job(job)["warning"]
    assert [each["id"] for each in world.ask("list", trouble=True)["jobs"]] == [job]
    assert [each["url"] for each in world.ask("site_pages", job_id=job, status="failing")["pages"]] == [RULES]
    [failing] = later(world) + later(world) + later(world)
    assert (failing["type"], failing["error_code"]) == ("watch.failing", "documents_unreadable")
    assert world.ask("version", job_id=job, page=RULES)["version"]["last_seen_at"] == iso(START)
    assert [each["type"] for each in later(world, {RULES: word("Apply by June.")})] == [
        "watch.recovered",
        "watch.changed",
    ]
    assert "warning" not in world.job(job)


def test_a_document_that_never_could_be_read_is_told_and_so_is_its_arrival(world):
    world.web.pages[RULES] = http_error(404)
    watched(world)
    assert [each["type"] for each in later(world) + later(world)] == ["watch.failing"]
    assert later(world, {RULES: word("Apply by May.")})[-1]["pages"][0]["change_type"] == "added"


def test_documents_past_the_limit_are_told_once(world, monkeypatch):
    monkeypatch.setattr(linked_documents, "MAX_DOCUMENTS", 1)
    job = watched(world)
    assert [each["error_code"] for each in world.received()] == ["too_many_documents"]
    assert "1 linked document is not watched" in world.job(job)["warning"]
    assert later(world) == []


def test_a_page_with_no_documents_says_so(world):
    assert "no PDF or Office file" in world.job(watched(world, "/contact"))["warning"]
    assert "no PDF or Office file" in world.ask("preview", url=URL, documents=True)["preview"]["warning"]


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<a href="RULES.DOCX#page=2">Rules</a>', "RULES.DOCX"),
        ('<a href=" the rules (2).docx ">Rules</a>', "the%20rules%20%282%29.docx"),
        ('<a href="/r.docx"><img src="/icon.png" alt=""></a>', "r.docx"),
        ('<a href="/r.docx"><svg></svg></a>', "r.docx"),
        ('<a href="/r.docx" rel="nofollow"><h3>Rules</h3><p>All of them</p></a>', "r.docx"),
        ('<details><summary>More</summary><div hidden><a href="/r.docx">Rules</a></div></details>', "r.docx"),
        ('<table><tr><td>Rules<td><a href="/r.docx?b=1&amp;a=2">Get</a></table>', "r.docx?b=1&a=2"),
        ('<iframe src="/r.pdf#toolbar=0"></iframe>', "r.pdf"),
        ('<iframe src="/pdfjs/viewer.html?file=../r.pdf"></iframe>', "r.pdf"),
        ('<a href="https://view.example/op?src=https%3A%2F%2Fshop.example%2Fr.docx">Rules</a>', "r.docx"),
        ('<object data="/r.docx"></object>', "r.docx"),
        ('<a href="/media/17">Rules (PDF, 2 MB)</a>', "media/17"),
        ('<a href="/media/17" type="application/msword">Rules</a>', "media/17"),
        ('<a href="/media/17" download>Rules</a>', "media/17"),
        ('<a href="/get.php?file=r.docx">Rules</a>', "get.php?file=r.docx"),
        ('<a href="/download.aspx?id=17">Rules</a>', "download.aspx?id=17"),
        ('<a href="/forms/delete-account.docx">Form</a>', "forms/delete-account.docx"),
    ],
)
def test_links_as_pages_write_them(world, markup, path):
    url = f"https://shop.example/{path}"
    world.web.pages[url] = word("Apply by May.", url)
    assert world.job(watched(world, markup))["linked_documents"] == 1
    assert len(later(world, {url: word("Apply by June.", url)})) == 1


def test_a_link_that_only_hinted_at_a_document_is_not_asked_for_again(world):
    world.web.pages["https://shop.example/help"] = f"<h1>Readers</h1><p>{LONGER}"
    job = watched(world, RULES, '<a href="/help">How to open a PDF</a>')
    world.web.requests.clear()
    assert (later(world), asked(world), world.job(job).get("warning")) == ([], {URL, RULES}, None)


def test_a_link_that_acts_is_not_followed(world):
    job = watched(world, RULES, '<a href="/old.pdf" data-method="delete">Remove</a>', "/files/delete?name=a.pdf")
    assert asked(world) == {URL, RULES}
    assert "old.pdf" in world.job(job)["warning"]


def test_a_signed_link_is_one_document_and_is_fetched_with_todays_signature(world):
    first, second = (f"{RULES}?X-Amz-Signature={digit * 32}&X-Amz-Expires=60" for digit in "12")
    world.web.pages[first] = word("Apply by May.")
    watched(world, first)
    [alert] = later(world, {URL: page(second), first: http_error(403), second: word("Apply by June.")})
    assert [(each["url"], each["change_type"]) for each in alert["pages"]] == [(RULES, "modified")]


def test_a_new_edition_under_the_same_words_is_compared_with_the_last(world):
    job, new = watched(world), RULES.replace("rules", "rules-2")
    of_page, of_document = later(world, {URL: page(new, FEES), new: word("Apply by June.", new)})
    assert "rules-2" in of_page["diff"]["text"]
    assert "-Apply by May.\n+Apply by June." in of_document["diff"]["text"]
    listed = {each["url"]: each["status"] for each in world.ask("site_pages", job_id=job)["pages"]}
    assert listed == {RULES: "removed", new: "watched", FEES: "watched"}


def test_a_link_that_comes_or_goes_is_only_the_pages_alert_and_a_change_meanwhile_is_told(world):
    watched(world, RULES)
    assert len(later(world, {URL: page(RULES, FEES)})) == len(later(world, {URL: page(RULES)})) == 1
    assert len(later(world, {URL: page(RULES, FEES), FEES: word("The fee is $25.", FEES)})) == 2


def test_the_selector_picks_the_links_and_the_filters_apply_to_the_documents(world):
    job = watched(world, RULES, selector="#files", text_appears=["dredging"])
    assert later(world, {RULES: word("Apply by June.")}) == []
    [alert] = later(world, {URL: page(RULES, FEES, extra='<a href="/x.pdf">X</a>'), FEES: word("No dredging.", FEES)})
    assert (alert["pages"][0]["url"], world.job(job)["linked_documents"]) == (FEES, 2)


def test_a_job_on_fields_watches_its_documents_as_text_and_can_dismiss_their_changes(world):
    dated = f"{LONGER}</w:t></w:r></w:p><w:p><w:r><w:t>Printed for {{}}"
    world.web.pages[RULES] = word(dated.format("Anna"))
    job = watched(world, fields={"title": "h1"})
    [alert] = later(world, {RULES: word(dated.format("Boris"))})
    versions = {side: alert["pages"][0][side] for side in ("before", "after")}
    assert (
        "+Printed for Boris" in world.ask("compare", job_id=job, exact=True, **versions)["comparison"]["diff"]["text"]
    )
    assert world.ask("dismiss", job_id=job, event_id=alert["id"])["dismissal"]["places"]
    assert later(world, {RULES: word(dated.format("Carla"))}) == []


def slow(world, monkeypatch, count):
    """Documents that take ten seconds each, and so need several slices."""
    urls = [f"https://files.example/{n}.docx" for n in range(count)]
    world.web.pages |= {url: word(f"Edition one of {url}", url) for url in urls}
    fetch = world.web.fetch

    def slowly(request, *rest):
        world.now += 10 * SECOND * (request.url != URL)
        return fetch(request, *rest)

    monkeypatch.setattr(world.web, "fetch", slowly)
    return urls


def test_a_long_round_goes_on_in_slices_while_the_page_keeps_its_times_and_fails(world, monkeypatch):
    urls = slow(world, monkeypatch, 20)
    job = watched(world, *urls, interval_seconds=60)
    while "linked_documents" not in world.job(job):
        world.tick()
    world.web.pages |= {url: word(f"Edition two of {url}", url) for url in urls}
    world.tick(60)
    world.show(http_error(503))
    for _ in range(12):
        world.tick()
    changes = [page for alert in world.received() for page in alert.get("pages", [])]
    assert sum(page.get("count", 1) for page in changes) == 20
    assert (world.job(job)["status"], "round_checked" in world.job(job)) == ("errored", False)


def test_a_round_outlasts_a_pause_a_crash_and_a_lack_of_memory(world, monkeypatch):
    monkeypatch.setattr(rounds, "_BATCH", 1)
    job = watched(world)
    world.web.pages |= {RULES: word("Apply by June."), FEES: [Postponed("No memory."), word("The fee is $25.", FEES)]}
    assert later(world) == []
    world.ask("pause", job_id=job)
    world.ask("resume", job_id=job)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(rounds, "Tally", lambda noun: 1 / 0)
        world.tick()
    [alert] = later(world) + later(world)
    assert {each["url"] for each in alert["pages"]} == {RULES, FEES}


@pytest.mark.parametrize("is_paused", [False, True])
def test_documents_can_be_switched_on_and_off(world, is_paused):
    world.web.pages[RULES] = word("Apply by May.")
    job = world.create(page(RULES), notification=HOOK, retention_days=1)
    if is_paused:
        world.ask("pause", job_id=job)
    world.ask("update", job_id=job, documents=True)
    world.ask("resume", job_id=job)
    assert later(world) == []
    assert len(later(world, {RULES: word("Apply by June.")})) == 1
    world.check(job)
    world.ask("update", job_id=job, documents=False)
    assert later(world, {RULES: word("Apply by July.")}) == []
    for _ in range(4):
        world.tick(DAY / SECOND)
    assert [world.engine.state.rows(kind, job, limit=1) for kind in (SitePage, DocumentLinks)] == [[], []]
    assert len(world.engine.blobs.names(job)) == 1


def test_a_documents_version_outlasts_the_sweep_and_goes_with_the_job(world):
    job = watched(world, retention_days=1)
    for _ in range(3):
        world.tick(DAY / SECOND)
    assert "-Apply by May." in later(world, {RULES: word("Apply by June.")})[0]["diff"]["text"]
    world.ask("delete", job_id=job)
    world.tick()
    assert (world.engine.state.get(DocumentLinks, job), world.engine.blobs.names(job)) == (None, [])


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_site_watches_the_documents_that_its_pages_link_to_on_any_host(world, from_the_start):
    moved = {"url": "https://cdn.example/blob/17", "redirected": True}
    world.web.pages |= {
        "https://shop.example/robots.txt": "User-agent: *\nDisallow: /rules.docx",
        f"{URL}/berths": page(RULES, "https://files.example/private/x.pdf"),
        RULES: word("Apply by May.", **moved),
    }
    settings = {"site": {"exclude": ["/private"]}, "selector": "main", "headers": {"X-Token": "tidemark"}}
    job = world.create(page(f"{URL}/berths"), documents=from_the_start, notification=HOOK, **settings)
    world.tick()
    world.ask("update", job_id=job, documents=True)
    assert later(world) == []
    [alert] = later(world, {RULES: word("Apply by June.", **moved)})
    assert [(each["url"], each["change_type"]) for each in alert["pages"]] == [(RULES, "modified")]
    assert not any(url.endswith(".pdf") for url in asked(world))
    assert not any(request.headers for request in world.web.requests if request.url == RULES)
    later(world, {RULES: http_error(503)})
    assert RULES in world.job(job)["warning"]
