"""The guide to how a site looks, which needs a browser, is followed as the others are."""

from tests.browser.render.looks import page, photo
from tests.integration.test_guides import SITES, follow

__all__ = ["follow"]


def status(colour):
    light = f'<p>Payments <span class=dot style="background: {colour}"></span></p>'
    return page(f'{light}<img src=/photo.png alt="Photo of the day" width=360 height=180>')


def test_the_guide_prints_what_it_shows(follow, site, tmp_path, monkeypatch):
    forms = {
        "/status": [status(colour) for colour in ("#2a4", "#e43", "#e43", "#e43")],
        "/photo.png": [photo(seed) for seed in (1, 1, 2, 3)],
    }
    monkeypatch.setitem(SITES, "look.md", forms)
    follow("look.md")
    assert site.hits("/hook") == 2
    assert len(list(tmp_path.glob("shots/*.png"))) == 2
