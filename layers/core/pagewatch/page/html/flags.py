"""What an element of the model is, and the state that it is in.

These are bits of a plain integer, because an `IntFlag` costs a call for each test, and the walk tests every element.
"""

BLOCK = 1 << 0
"""It starts a line of its own."""
LINK = 1 << 1
HEADING = 1 << 2
VERBATIM = 1 << 3
"""Its white space is shown as it is."""
OPAQUE = 1 << 4
"""It is a picture, a player or a control, whose children a browser does not show."""
ICON = 1 << 5
"""It is empty, and its attributes suggest that a style sheet draws something in it."""
SHADOW = 1 << 6
"""It is a declarative shadow root. No selector reaches what is in it."""

MAIN = 1 << 7
ARTICLE = 1 << 8
MENU = 1 << 9
MASTHEAD = 1 << 10
SIDE = 1 << 11
FOOTER = 1 << 12
LANDMARK = MENU | MASTHEAD | SIDE | FOOTER
"""Its tag or its role says that it is one of these. A name in a class does not count."""

HIDDEN = 1 << 13
OFFSTAGE = 1 << 14
"""It is a tab, a slide or a tooltip that waits for its turn, or a slider's copy. Unlike `HIDDEN`, that says nothing."""
STRUCK = 1 << 15
DISABLED = 1 << 16
UNAVAILABLE = 1 << 17
"""It is a choice or a card that is marked as sold out or booked."""
LABELLED = 1 << 18
"""It is an input that cannot be used, and its label has that state too."""

UNSEEN = HIDDEN | OFFSTAGE
UNUSABLE = DISABLED | UNAVAILABLE
STATES = HIDDEN | OFFSTAGE | STRUCK | UNUSABLE

MARKED = 1 << 19
"""Markdown writes more of it than its text."""


def _each(tags: str, flag: int) -> dict[str, int]:
    return dict.fromkeys(tags.split(), flag)


BY_TAG: dict[str, int] = {
    **_each("address body br caption center dd details dialog div dl dt fieldset figcaption figure form", BLOCK),
    **_each("hgroup hr legend noscript p search section select summary tbody tfoot thead", BLOCK),
    **_each("blockquote li menu ol optgroup option table td th tr ul", BLOCK | MARKED),
    **_each("h1 h2 h3 h4 h5 h6", BLOCK | MARKED | HEADING),
    **_each("listing plaintext pre xmp", BLOCK | MARKED | VERBATIM),
    **_each("audio embed frame iframe img input meter object progress svg video", OPAQUE | MARKED),
    **_each("canvas meta textarea", OPAQUE),
    **_each("button code label sup", MARKED),
    **_each("del s strike", MARKED | STRUCK),
    "main": BLOCK | MAIN,
    "article": BLOCK | ARTICLE,
    "nav": BLOCK | MENU,
    "header": BLOCK | MASTHEAD,
    "aside": BLOCK | SIDE,
    "footer": BLOCK | FOOTER,
}
BY_ROLE: dict[str | None, int] = {
    "main": MAIN,
    "navigation": MENU,
    "banner": MASTHEAD,
    "complementary": SIDE,
    "contentinfo": FOOTER,
}
