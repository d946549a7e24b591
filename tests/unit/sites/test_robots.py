import pytest

from pagewatch.sites.robots import MAX_ROBOTS_BYTES, Robots

URL = "https://a.test/robots.txt"
RULES = """User-agent: PageWatch
Disallow: /docs/
Allow: /docs/*.html$
Crawl-delay: 2.5

User-agent: *
Disallow: /
Sitemap: /map.xml
sitemap: https://a.test/map.xml
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_our_own_group_counts(encoding):
    robots = Robots(RULES.encode(encoding), URL)
    assert [robots.allows(f"https://a.test/{path}") for path in ("", "docs/a", "docs/a.html")] == [True, False, True]
    assert (robots.crawl_delay, robots.sitemaps) == (2.5, ["https://a.test/map.xml"])


@pytest.mark.parametrize(
    "body", [b"", b"<html>Not found</html>", b"User-agent: *\nCrawl-delay: inf", b"User-agent: other\nDisallow: /"]
)
def test_a_file_with_no_rule_for_us_allows_everything_at_once(body):
    robots = Robots(body, URL)
    assert robots.allows("https://a.test/a") and robots.crawl_delay == 0


def test_a_long_file_is_cut_between_lines():
    start = b"User-agent: *\nDisallow: /a\n#"
    robots = Robots(start.ljust(MAX_ROBOTS_BYTES - len(b"\nDisallow: /")) + b"\nDisallow: /private\n", URL)
    assert robots.allows("https://a.test/b") and not robots.allows("https://a.test/a")


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [("pagewatch/1.0", True), ("PageWatch 2", True), ("pagewatch*", True), ("page", False), ("pagewatcher", False)],
)
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_group_is_ours_by_its_whole_product_token(agent, is_ours, end):
    robots = Robots(end.join([f"User-agent: {agent}", "Disallow: /a", "User-agent: *", "Disallow: /b"]).encode(), URL)
    assert [robots.allows(f"https://a.test/{path}") for path in "ab"] == [not is_ours, is_ours]


def test_a_crawl_delay_is_a_day_at_most():
    assert Robots(b"User-agent: *\nCrawl-delay: 1e308", URL).crawl_delay == 86_400
