import pytest

from pagewatch.errors import Unreadable
from tests.browser.render.visitor import text_of
from tests.support.site import Reply

SECRET = "hünter 2&"
SIGN_IN = """<form action=/session method=%s><input name=user value=old><input name=password type=password
oninput="this.setAttribute('value', this.value)"><button>Sign in</button></form>"""


def test_signing_in_works_each_time_and_keeps_no_secret(visitor, site):
    def session(request):
        assert request.body == b"user=ann&password=h%C3%BCnter+2%26"
        return Reply("", 302, {"Location": "/", "Set-Cookie": "session=1"})

    site.put("/session", session)
    site.put("/bills", lambda request: Reply("<p>Due: $39" if "cookie" in request.headers else "<p>Who?"))
    url = site.put("/", lambda request: Reply("<p>Welcome" if "cookie" in request.headers else SIGN_IN % "post"))
    steps = [{"fill": "[name=user]", "value": "ann"}, {"fill": "[type=password]", "value": SECRET}]
    steps += [{"press": "Enter"}, {"wait_for": "p", "text": "welcome"}, {"goto": f"{site.url}/bills"}]
    cookies = ""
    for _ in range(2):
        document = visitor.fetch(url, *steps, site_cookies=cookies)
        assert (text_of(document), document.sources) == ("Due: $39", None)
        cookies = document.site_cookies


def test_a_typed_value_is_in_neither_the_markup_nor_the_address(visitor, site):
    site.put("/session", "<p>Results")
    url, fill = site.put("/", SIGN_IN % "get"), {"fill": "[type=password]", "value": SECRET}
    assert "nter" not in visitor.fetch(url, fill).body.decode()
    assert visitor.fetch(url, fill, {"click": "button"}).url == f"{site.url}/session?user=old&password=***"


def test_a_value_is_typed_on_another_origin_only_if_the_step_names_it(visitor, site, other_site):
    other_site.put("/", "<input oninput='out.textContent = this.value.length'><p id=out>")
    url, fill = site.put("/", f"<iframe src={other_site.url}></iframe>"), {"fill": "input", "value": "4821"}
    with pytest.raises(Unreadable, match=f"the field is on {other_site.url}"):
        visitor.fetch(url, fill)
    assert visitor.text(url, fill | {"origin": other_site.url}) == "4"


def test_dismissing_choosing_and_hovering(visitor, site, other_site):
    other_site.put(
        "/", "<p style='height: 300px'></p><button onclick='this.textContent = event.isTrusted'>Frame</button>"
    )
    page = f"""<div id=banner style="position: fixed; inset: 0"><button>Accept none</button>
    <button onclick="banner.remove()">Accept</button></div>
    <select onchange="out.textContent = this.value"><option value=s>Small<option value=l>Large</select><p id=out></p>
    <div id=host></div><iframe src={other_site.url} style="margin: 1500px 90px"></iframe>
    <style>h2 + p {{ display: none }} h2:hover + p {{ display: block }}</style><h2>Tip</h2><p>Hovered</p>
    <script>host.attachShadow({{mode: 'open'}}).innerHTML = '<a onpointerdown="this.text = 1">Shadow</a>'</script>"""
    steps = [{"click": "button", "text": "accept"}, {"click": "#banner", "optional": True}]
    steps += [{"select": "select", "option": "large"}, {"click": "a"}, {"click": "button"}, {"hover": "//h2[1]"}]
    assert visitor.text(site.put("/", page), *steps) == "Small Large l 1 true Tip Hovered"


@pytest.mark.parametrize(("times", "expected"), [(None, "1 2 3"), (2, "1 2 More")])
def test_more_is_clicked_until_it_is_gone(visitor, site, times, expected):
    page = """<div id=list></div><button id=more>More</button><script>let n = 0;
    more.onclick = () => setTimeout(() => { list.append(++n + ' '); more.hidden = n === 3 }, 300)</script>"""
    assert visitor.text(site.put("/", page), {"click_more": "#more", "times": times}) == expected


def test_scrolling_goes_on_while_the_page_grows(visitor, site):
    page = """<style>p { height: 2000px }</style><div id=list><p>0</p></div><hr id=end><script>let n = 0;
    new IntersectionObserver(([seen]) => seen.isIntersecting && n < 3 && (list.innerHTML += `<p>${++n}`)).observe(end)
    </script>"""
    assert visitor.text(site.put("/", page), {"scroll": 20}) == "0 1 2 3"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"fill": "#pin", "value": SECRET}, "Step 2 (fill #pin) failed: no visible element matches it."),
        ({"fill": "p", "value": SECRET}, "Step 2 (fill p) failed: it is not a field that can be typed into."),
        ({"click": "p >"}, "Step 2 (click p >) failed: that is not a valid CSS selector or XPath."),
        (
            {"select": "select", "option": "XL"},
            "Step 2 (select select) failed: it is not a drop-down list with the option 'XL'.",
        ),
    ],
)
def test_a_step_that_fails_is_named(visitor, site, step, message):
    timeout = 20 if "no visible element" in message else 60  # A missing element is looked for until the time is up.
    with pytest.raises(Unreadable) as caught:
        visitor.fetch(site.put("/", "<p>Text</p><select><option>S</select>"), {"wait": 1}, step, timeout=timeout)
    assert (caught.value.code, caught.value.message) == ("step_failed", message)


def test_a_typed_value_that_the_site_repeats_is_nowhere_in_the_answer(visitor, site):
    site.put("/session", lambda request: Reply(f"<p>Hello, tidemark77. You have $10.<a href='{request.path}'>Next</a>"))
    steps = [{"fill": "[name=user]", "value": "tidemark77"}, {"fill": "[type=password]", "value": SECRET}]
    document = visitor.fetch(site.put("/", SIGN_IN % "get"), *steps, {"press": "Enter"})
    assert (text_of(document), document.screenshot) == ("Hello, ***. You have $10. Next", None)
    for text in (document.url, document.body.decode(), document.original.body.decode(), document.original.url):
        assert "tidemark" not in text
        assert "nter" not in text


def test_a_search_word_stays_in_the_results(visitor, site):
    site.put("/find", "<p>2 results for RTX4090</p><a href='/find?q=RTX4090&page=2'>2</a>")
    url = site.put("/", "<form action=/find><input name=q><input name=n><button>Go</button></form>")
    steps = [{"fill": "[name=q]", "value": "RTX4090"}, {"fill": "[name=n]", "value": 2}, {"press": "Enter"}]
    document = visitor.fetch(url, *steps)
    assert text_of(document) == "2 results for RTX4090 2"
    assert "q=***&amp;page=2" in document.body.decode()


@pytest.mark.parametrize(
    "box",
    [
        "<label for=b>Customer number:</label><input id=b>",
        "<label>Customer number <input id=b></label>",
        "<input id=b placeholder='Your customer number'>",
        "<span id=n>Customer number</span><hr><input id=b aria-labelledby=n>",
        "<table><tr><td>Customer number<td><input id=b></table>",
    ],
)
def test_a_box_is_named_by_its_label(visitor, site, box):
    page = (
        f"<div oninput='out.textContent = event.target.id'><p><input id=a aria-label=Search></p>{box}</div><p id=out>"
    )
    step = {"fill": "input", "text": "customer number", "value": "12"}
    assert visitor.text(site.put("/", page), step).split()[-1] == "b"


@pytest.mark.parametrize("holder", ["form", "div"])
def test_a_click_prefers_the_button_that_belongs_to_what_was_typed(visitor, site, holder):
    page = f"""<body onclick="event.preventDefault(); out.textContent = event.target.id"><a id=menu href=/>Sign in</a>
    <{holder}><input name=user><button id=other type=button>Sign in with a key</button><button id=own>Sign in</button>
    </{holder}><p id=out>"""
    url, click = site.put("/", page), {"click": "a, button", "text": "Sign in"}
    assert visitor.text(url, click).endswith("menu")
    assert visitor.text(url, {"fill": "input", "value": "ann"}, click).endswith("own")


def test_a_step_that_fails_after_a_sign_in_gives_the_sites_words_and_no_secret(visitor, site):
    site.put("/session", f"<p>No account has the password {SECRET}</p>{SIGN_IN % 'post'}")
    steps = [{"fill": "[type=password]", "value": SECRET}, {"press": "Enter"}]
    url = site.put("/", SIGN_IN % "post")
    assert visitor.fetch(url, *steps).loads.form_answer.asks_again
    with pytest.raises(Unreadable, match=r"The site says: “No account has the password \*\*\*”") as caught:
        visitor.fetch(url, *steps, {"fill": "p", "value": "1"})
    assert caught.value.page_text == "No account has the password ***\nSign in"
