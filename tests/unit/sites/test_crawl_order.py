from hypothesis import given
from hypothesis import strategies as st

from pagewatch.sites.crawl_order import crawl_order

PATHS = [
    "/",
    "/about",
    "/item/1",
    "/blog/2031/03/04/north-pier",
    "/item/2",
    "/item/10",
    "/shop?colour=red",
    "/blog/page/2",
    "/events?month=2031-04",
    "/shop?colour=red&size=m",
    "/events/2031/05",
    "/a/b/a/b/a/b",
]
ADDRESSES = [f"https://a.test{path}" for path in PATHS]


@given(st.permutations(ADDRESSES))
def test_ordinary_pages_come_first_and_endless_spaces_last(found):
    assert crawl_order(found + found[:2]) == ADDRESSES
