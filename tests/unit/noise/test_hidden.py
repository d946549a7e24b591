import pytest

from pagewatch.diff.marks import without_hidden
from tests.support.pages import INTRO, watched

HIDING = ["hidden", "style='color: red; display: none'", "class='note d-none'", "class=note--hidden"]
PLACES = [
    "<p {}>{}</p>",
    "<h2>Ferry</h2><div {}>{}</div>",
    "<ul><li>Early boat<li {}>{}</ul>",
    "<table><tr><td>Early<td>9<tr {}><td>Late<td>{}</table>",
    "<select><option>Early<option {}>{}</select>",
    "<p>Today: <span {}>{}</span>",
]


@pytest.mark.parametrize("words", ["No sailing", "No sailing from pier 4 until the storm has passed. " * 5])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("hiding", HIDING)
def test_revealing_is_a_change_at_any_length(hiding, place, words):
    hidden, shown = (watched(INTRO + place.format(attribute, words)) for attribute in (hiding, ""))
    assert "No sailing" not in without_hidden(hidden)
    assert "No sailing" in without_hidden(shown)


@pytest.mark.parametrize("hiding", HIDING)
@pytest.mark.parametrize(
    "panel",
    [
        "<button>North</button><button>South</button><div>Open</div><div {}>{}</div>",
        "<ul><li><a href=#n>North</a><li><a href=#s>South</a></ul><div><div>Open</div><div {}>{}</div></div>",
        "<div class=tab-content><p>Open</p><p {}>{}</p></div>",
        "<p>Is it open?</p><p {}>{}</p>",
    ],
)
def test_an_edit_inside_a_tab_or_an_accordion_is_a_change(panel, hiding):
    assert watched(INTRO + panel.format(hiding, "Open")) != watched(INTRO + panel.format(hiding, "Shut"))


def test_which_slide_is_open_is_no_change():
    slides = INTRO + "<div class=slide {}>Oars</div><div class=slide {}>Ropes</div>"
    assert watched(slides.format("hidden", "")) == watched(slides.format("", "hidden"))
