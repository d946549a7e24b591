import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.fetch.http import cookie_jar
from pagewatch.fetch.http.cookie_jar import MAX_SAVED_CHARS, CookieJar
from pagewatch.fetch.urls import origin_of, parse_url

HOME = "https://www.shop.co.uk/account/orders"


def place(url):
    return origin_of(parse_url(url)), parse_url(url).path


def saved(*set_cookies, url=HOME, own=""):
    jar = CookieJar()
    jar.receive(set_cookies, *place(url))
    return jar.save(own)


@pytest.mark.parametrize(
    ("attributes", "url", "is_sent"),
    [
        ("", "https://www.shop.co.uk/account", True),
        ("", "http://www.shop.co.uk:8080/account/x", True),
        ("", "https://www.shop.co.uk/", False),
        ("", "https://www.shop.co.uk/accounts", False),
        ("Path=/", "https://a.www.shop.co.uk/", False),
        ("path=/; DOMAIN=.Shop.co.uk", "https://shop.co.uk/", True),
        ("Path=/; Domain=shop.co.uk", "https://a.shop.co.uk/", True),
        ("Path=/; Domain=shop.co.uk", "https://myshop.co.uk/", False),
        ("Path=/; Domain=co.uk", "https://other.co.uk/", False),
        ("Path=/; Domain=uk", "https://other.uk/", False),
        ("Path=/; Domain=other.test", "https://other.test/", False),
        ("Secure", HOME, True),
        ("Secure", HOME.replace("https", "http"), False),
        ("Max-Age=0", HOME, False),
        ("Expires=Thu, 01-Jan-1970 00:00:01 GMT", HOME, False),
        ("Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT", HOME, True),
        ("Expires=whenever", HOME, True),
    ],
)
def test_a_cookie_goes_where_a_browser_would_send_it(attributes, url, is_sent):
    assert CookieJar(saved(f"a=1; {attributes}")).header(*place(url), "") == ("a=1" if is_sent else "")


def test_cookies_that_browsers_refuse_are_not_kept():
    assert saved("a=1; Secure", url="http://shop.test/") == ""
    assert saved("__Secure-a=1", "__Host-a=1; Secure", "no value", "a=\x01", "a=" + "x" * 5000) == ""


def test_the_sites_cookie_replaces_the_jobs_own_until_it_expires(monkeypatch):
    text = saved("sid=2; Max-Age=60")
    assert CookieJar(text).header(*place(HOME), "lang=en; sid=1") == "lang=en; sid=2"
    assert CookieJar(text).header(*place("https://www.shop.co.uk/"), "sid=1") == "sid=1"
    later = time.time() + 62
    monkeypatch.setattr(time, "time", lambda: later)
    assert CookieJar(text).header(*place(HOME), "sid=1") == "sid=1"


def test_a_deleted_cookie_is_withheld_for_the_rest_of_the_fetch():
    jar = CookieJar()
    jar.receive(["sid=; Max-Age=0"], *place(HOME))
    assert jar.header(*place(HOME), "lang=en; sid=1") == "lang=en"


def test_past_the_limit_the_session_is_kept_and_then_the_newest():
    text = saved("sid=2", *(f"t{n}={'x' * 1000}" for n in range(50)), own="sid=1")
    assert len(text) <= MAX_SAVED_CHARS
    assert [cookie.name for cookie in CookieJar(text)] == ["sid", *(f"t{n}" for n in range(43, 50))]


_PIECES = ["a", "=", ";", "Domain", "Path", "Expires", "Max-Age", ".", "/", "-1", "9" * 30, "1 Jan 99999 0:0", "\xff"]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=9).map("".join), max_size=4))
def test_whatever_a_site_sets_is_saved_and_read_back(set_cookies):
    text = saved(*set_cookies)
    assert CookieJar(text).save("") == text


@pytest.mark.parametrize(
    ("host", "domain", "kept_for"),
    [
        ("www.trust.nhs.uk", "nhs.uk", None),
        ("www.impots.gouv.fr", "gouv.fr", None),
        ("me.github.io", "github.io", None),
        ("me.github.io.", "github.io.", None),
        ("shop.xn--55qx5d.cn", "xn--55qx5d.cn", None),
        ("bucket.s3.amazonaws.com", "amazonaws.com", None),
        ("10.1.2.3", "2.3", None),
        ("github.io", "github.io", "github.io"),
        ("intranet", "intranet", "intranet"),
        ("docs.me.github.io", "me.github.io", ".me.github.io"),
        ("www.gov.si", "gov.si", ".gov.si"),
        ("www.net.hr", "net.hr", ".net.hr"),
        ("wiki.corp.internal", "corp.internal", ".corp.internal"),
    ],
)
def test_a_cookie_is_refused_for_a_public_suffix(host, domain, kept_for):
    jar = CookieJar(saved(f"a=1; Domain={domain}", url=f"https://{host}/"))
    assert [cookie.domain for cookie in jar] == ([kept_for] if kept_for else [])


def test_the_suffix_list_is_read_only_for_a_cookie_that_names_a_domain(monkeypatch):
    monkeypatch.setattr(cookie_jar, "_public_suffixes", lambda: pytest.fail("The list was read."))
    assert saved("a=1; Path=/")
    stored = '["owner",["sid","1",".shop.co.uk","/",true,null],["b","2",".github.io","/",false,99999999999]]'
    assert CookieJar(stored, "owner").header(*place(HOME), "") == "sid=1"
    assert CookieJar(stored, "owner").save("") == stored
