import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.sites.addresses import normal_address, page_key


@pytest.mark.parametrize(
    ("reference", "address"),
    [
        (" HTTPS://kit:pw@A.Test.:443#top ", "https://a.test/"),
        ("http://a.test:8080/x/./y/../%7eb%2f%c3%a9 é/..//z", "http://a.test:8080/x//z"),
        ("/%7eb%2f%c3%a9 é%", "https://a.test/~b%2F%C3%A9%20%C3%A9%25"),
        ("/docs/%2e%2e/admin", "https://a.test/admin"),
        ("next?z=1&utm_source=x&a=2&a=1&", "https://a.test/docs/next?a=2&a=1&z=1"),
        ("/cart;jsessionid=A1B2?id=Tea_(green).&fbclid=x", "https://a.test/cart?id=Tea_(green)."),
        ("//straße.test/index.html", "https://xn--strae-oqa.test/index.html"),
        ("http://[::1]:81/", "http://[::1]:81/"),
        ("mailto:kit@a.test", None),
        ("http://a.test:port/", None),
        ("http://[a/", None),
        ("/" + "a" * 3000, None),
    ],
)
def test_the_normal_form(reference, address):
    assert normal_address(reference, "https://a.test/docs/page") == address


@given(st.lists(st.sampled_from([*"/.?&=#%(); aé", "..", "%2e", "%2F", "%25", "utm_source"]), max_size=12).map("".join))
def test_normalising_twice_changes_nothing(rest):
    address = normal_address(f"https://a.test/{rest}")
    assert normal_address(address) == address


def test_variants_of_a_page_share_a_key_and_other_pages_do_not():
    same = ["https://a.test/docs", "http://www.a.test/docs/", "https://a.test/docs/index.html"]
    others = ["https://a.test/Docs", "https://a.test/docs?v=2", "https://a.test:8443/docs", "https://b.a.test/docs"]
    assert len(set(map(page_key, same))) == 1
    assert len(set(map(page_key, same + others))) == 5
