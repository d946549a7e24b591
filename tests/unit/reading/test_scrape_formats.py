import pytest

from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest
from pagewatch.page.parsed import Page
from pagewatch.reading.scrape_formats import views
from tests.support.pages import URL, html

PAGE = (
    "<title>Saws</title><nav><a href=/home>Home</a><a href=mailto:a@b.example>Mail</a></nav><div>Sale</div>"
    "<main><h1>Saws</h1><p class=age>2 days ago</p><script>go()</script></main><footer>Quay St</footer>"
)


def view(document, include=(), exclude=(), main=False, noise=False):
    return views(Page(document), include_tags=include, exclude_tags=exclude, only_main_content=main, noise=noise)


def test_main_content_in_each_form():
    page = view(html(PAGE), main=True)
    assert page.html == '<body><main><h1>Saws</h1><p class="age">2 days ago</p></main></body>'
    assert page.markdown == "# Saws\n\n2 days ago"
    assert (page.raw_html, page.links, page.title) == (PAGE, ["https://shop.example/home"], "Saws")


def test_without_a_main_element_only_furniture_goes():
    assert view(html(PAGE.replace("main>", "div>")), main=True).markdown == "Sale\n\n# Saws\n\n2 days ago"


def test_without_landmarks_the_sites_frame_goes():
    page = view(html("<div><a href=/a>Saws</a><a href=/b>Files</a><a href=/c>Oil</a></div><h1>Saws</h1>"), main=True)
    assert (page.markdown, page.html) == ("# Saws", "<body><h1>Saws</h1></body>")


def test_a_page_of_nothing_but_furniture_is_kept():
    assert view(html("<header>Closed for the winter</header>"), main=True).markdown == "Closed for the winter"


def test_included_tags_override_main_content():
    page = view(html(PAGE), include=["footer", "main"], exclude=[".age"], main=True)
    assert page.markdown == "# Saws\n\nQuay St"
    assert page.html == "<main><h1>Saws</h1></main>\n<footer>Quay St</footer>"


def test_noise_rules_apply_when_asked_for():
    assert view(html(PAGE), main=True, noise=True).markdown == "# Saws"


def test_a_bad_selector_names_its_option():
    with pytest.raises(BadRequest, match="excludeTags"):
        view(html(PAGE), exclude=["p["])


def test_other_kinds():
    body = '{"a": "<b>", "b": 2, "url": "https://x.example/a"}'
    document = Document(URL, body.encode(), "application/json")
    assert (view(document).raw_html, view(document).links) == (body, ["https://x.example/a"])
    assert view(document, include=["$.a", "$.b"]).html == '<pre>a: "&lt;b&gt;"\nb: 2</pre>'
