import pytest

from pagewatch.errors import BadRequest
from pagewatch.sites.bounds import SiteBounds

SITE = "https://a.test"


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/index.html", "/docs/intro.html?v=1"])
def test_only_addresses_under_the_start_belong(start):
    bounds = SiteBounds(SITE + start)
    assert all(map(bounds.watches, [f"{SITE}/docs", f"{SITE}/docs/a/b?c=1", "http://www.a.test/docs/a"]))
    assert not any(map(bounds.may_visit, [f"{SITE}/", f"{SITE}/docs-old", f"{SITE}.b.test/docs", f"{SITE}:81/docs"]))


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        *(
            (pattern, ["/api", "/api/", "/api/a/b?c=1"], ["/apis", "/a?to=/api/"])
            for pattern in ("/docs/api/*", "/api/**", "api", "API/", " ./api/* ", "**/api/**", "*/api/*")
        ),
        ("https://www.a.test/docs/api", ["/api/a"], ["/b/api"]),
        ("a.test/docs/api/*", ["/api/a"], ["/b/api"]),
        ("*.pdf", ["/a/b.PDF", "/b.pdf?v=1"], ["/pdf", "/a?file=b.pdf"]),
        ("/docs/**/old", ["/old", "/a/b/old/c"], ["/bold"]),
        ("/v1.*/[a]", ["/v1.2/%5Ba%5D"], ["/v12/%5Ba%5D", "/v1.2/a"]),
        ("café", ["/caf%C3%A9"], ["/cafe"]),
        *((p, ["/a?page=2", "/?a=1&page=2"], ["/page", "/a?subpage=1"]) for p in ("*?page=*", "?page", "?page=")),
        ("*?*", ["/a?b"], ["/a"]),
    ],
)
def test_patterns_as_people_type_them(pattern, matched, unmatched):
    included, excluded = SiteBounds(f"{SITE}/docs", include=[pattern]), SiteBounds(f"{SITE}/docs", exclude=[pattern])
    for path in matched + unmatched:
        address = f"{SITE}/docs{path}"
        assert included.may_visit(address)
        assert included.watches(address) == (path in matched) == (not excluded.may_visit(address)), path


def test_exclude_wins():
    assert not SiteBounds(SITE, include=["/a"], exclude=["/a/b"]).watches(f"{SITE}/a/b")


@pytest.mark.parametrize("pattern", [" ", "https://b.test/docs"])
def test_a_pattern_that_can_match_nothing_is_refused(pattern):
    with pytest.raises(BadRequest, match=r"site\.exclude"):
        SiteBounds(SITE, exclude=[pattern])
