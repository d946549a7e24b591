"""One page at several addresses, and one new entry on all pages of a list."""

from itertools import count
from random import Random

import pytest

from tests.support.watched_site import ROOT, Moved, WatchedSite, page


def test_a_page_that_names_another_as_canonical_is_watched_for_what_it_says_itself(world):
    head = f'<link rel="canonical" href="{ROOT}/v1/fees">'
    pages = {path: page("Pay in cash.", head=head) for path in ("/v1/fees", "/v2/fees", "/p")}
    site = WatchedSite(world, pages | {"/": page("The manual.", list(pages))})
    assert site.job["site_pages"] == 2
    site.pages |= {path: page("Pay by card.", head=head) for path in pages}
    assert site.round() == {"/v1/fees": "modified"}
    site.pages["/v2/fees"] = page("Pay online.", head=head)
    assert site.round() == {"/v2/fees": "modified"}
    assert (site.round(), site.job["site_pages"]) == ({}, 3)


def test_the_links_of_a_copy_lead_to_pages_of_their_own(world):
    pages = {f"/{version}/": page("Contents.", ["fees"]) for version in ("v1", "v2")}
    pages |= {"/": page("The manual.", list(pages)), "/v1/fees": page("Cash."), "/v2/fees": page("Card.")}
    assert WatchedSite(world, pages).job["site_pages"] == 4


@pytest.mark.parametrize("links", [["products/", "news/"], [f"part{n}/list.html" for n in range(30)]])
def test_a_site_that_answers_every_address_has_one_page(world, links):
    site = WatchedSite(world, {}, otherwise=page("Welcome.", links), site={"max_pages": 20})
    assert (site.job["site_pages"], "warning" in site.job, len(site.asked) < len(links) + 6) == (1, False, True)
    site.otherwise = page("Closed.", [*links, "more/"])
    assert site.round() == {"/": "modified"}


@pytest.mark.parametrize(
    "form", ["/s/{id}{path}", "/{id}{path}", "{path}?visit={id}", "{path}?k={id}", "{path};s={id}"]
)
@pytest.mark.parametrize("old_ones", ["work", "redirect", "are gone"])
def test_an_id_for_each_session_makes_no_new_pages(world, form, old_ones):
    texts, session = {"/fees": "A berth costs $20.", "/tides": "High water is at noon."}, count(1)
    current = []

    def address(path):
        return form.format(id=current[0], path=path)

    def answer(request):
        path = next(path for path in texts if path in request.url)
        if current[0] in request.url or old_ones == "work":
            return page(texts[path])
        return 404 if old_ones == "are gone" else Moved(address(path))

    def new_session():
        current[:] = [f"7f3a9c{next(session):06x}"]
        return page("Welcome.", extra="".join(f'<p><a href="{address(path)}">On {path}</a>' for path in texts))

    site = WatchedSite(world, {"/": new_session()}, otherwise=answer)
    for _ in range(3):
        site.pages["/"] = new_session()
        assert (site.round(), site.job["site_pages"], len(site.asked) < 20) == ({}, 3, True)
    texts["/fees"] = "A berth costs $35."
    assert [(path.count("/fees"), kind) for path, kind in site.round().items()] == [(1, "modified")]


class Archive:
    """Three entries a page, newest first."""

    def __init__(self, world, form, most_pages=99):
        self.form, self.most_pages = form, most_pages
        self.posts = {n: f"Notice {n} is about the {n + 30} metre pier." for n in range(1, 13)}
        self.site = WatchedSite(world, self.pages())

    def path(self, at):
        return self.form.format(n=at + 1, offset=3 * at) if at else "/"

    def pages(self):
        posts = sorted(self.posts, reverse=True)
        size = min(-(-len(posts) // 3), self.most_pages)
        pager = " ".join(f'<a href="{self.path(at)}">{at + 1}</a>' for at in range(size))
        entry = '<article><h2><a href="//news.example/{0}">Notice {0}</a></h2><p>{1}<p>By the harbour master</article>'
        return {
            self.path(at): page(
                f"News, page {at + 1} of {size}",
                extra="".join(entry.format(n, self.posts[n]) for n in posts[3 * at : 3 * at + 3]) + f"<p>{pager}",
            )
            for at in range(size)
        }

    def round(self):
        self.site.pages = self.pages()
        return self.site.round()


@pytest.mark.parametrize("form", ["/page/{n}/", "/?page={n}", "/?offset={offset}", "/index{n}.html", "/?s={n}"])
@pytest.mark.parametrize("most_pages", [4, 99])
@pytest.mark.parametrize("new", [1, 3])
def test_new_entries_alert_on_the_first_page_of_a_list_only(world, form, most_pages, new):
    archive = Archive(world, form, most_pages)
    archive.posts |= {20 + n: f"Crane {n} is out of order." for n in range(new)}
    assert archive.round() == {"/": "modified"}


@pytest.mark.parametrize("most_pages", [4, 99])
@pytest.mark.parametrize(("edited", "on_pages"), [(5, [3]), (2, [4]), (7, [2, 3])])
def test_an_edit_on_a_later_page_alerts_although_the_list_moves(world, most_pages, edited, on_pages):
    archive = Archive(world, "/?page={n}", most_pages)
    archive.posts |= {13: "The crane is out of order.", edited: "This notice is withdrawn."}
    assert archive.round() == dict.fromkeys(["/", *(f"/?page={n}" for n in on_pages)], "modified")


def test_a_removed_entry_alerts_on_its_own_page_only(world):
    archive = Archive(world, "/page/{n}")
    del archive.posts[8]
    assert archive.round() == {"/page/2": "modified"}
    archive.posts[13] = "The crane is out of order."
    del archive.posts[5]
    assert archive.round() == {"/": "modified", "/page/3": "modified"}


def test_numbered_articles_are_no_list(world):
    def pages(*states):
        return {f"/item/{n}": page(f"Rope {n}.", extra=f"<p>{state}") for n, state in enumerate(states)}

    site = WatchedSite(world, pages("In stock", "Sold out") | {"/": page("Ropes.", ["/item/0", "/item/1"])})
    site.pages |= pages("Sold out", "In stock")
    assert site.round() == {"/item/0": "modified", "/item/1": "modified"}


@pytest.mark.parametrize("form", ["/{id}{path}", "/sid/{id}{path}", "{path}?k={id}", "{path};s={id}"])
@pytest.mark.parametrize("start_redirects", [False, True])
def test_a_new_id_at_each_request_makes_no_new_pages(world, form, start_redirects):
    texts, ids = {"/fees": "A berth costs $20.", "/tides": "High water is at noon.", "/": "Welcome."}, Random(1)

    def address(path):
        return form.format(id=f"{ids.getrandbits(128):032x}", path=path)

    def answer(request):
        own = next(path for path in texts if path in request.url.removeprefix(ROOT))
        return page(texts[own], extra="".join(f'<p><a href="{address(path)}">On {path}</a>' for path in texts))

    site = WatchedSite(world, {"/": lambda _: Moved(address("/"))} if start_redirects else {}, otherwise=answer)
    for _ in range(3):
        assert (site.round(), site.job["site_pages"], len(site.asked) < 25) == ({}, 3, True)
    texts["/fees"] = "A berth costs $35."
    assert [(path.count("/fees"), kind) for path, kind in site.round().items()] == [(1, "modified")]


def test_dated_pages_that_say_the_same_are_each_checked(world):
    days = [f"/events/2031010{n}/" for n in range(1, 4)]
    site = WatchedSite(world, dict.fromkeys(days, page("Nothing is on.")) | {"/": page("Events.", days)})
    for day in days:
        site.pages[day] = page(f"A regatta on {day}.")
        assert site.round() == {day: "modified"}


def test_relative_links_in_the_content_do_not_tell_copies_apart(world):
    links = "".join(f'<p><a href="{link}">Go on</a>' for link in ("products/", "./", "../", "/news/", "?a=1"))
    site = WatchedSite(world, {}, otherwise=page("Welcome.", extra=f'{links}<img src="pier.png" alt="The pier">'))
    assert (site.job["site_pages"], len(site.asked) < 15, site.round()) == (1, True, {})
