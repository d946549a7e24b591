"""Sign-in pages with no password, and requests to consent or pay. The pages are invented and model-labelled."""

# ruff: noqa: E501

import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.page.parsed import Page
from pagewatch.reading.read import exact_text, read
from pagewatch.walls.substitutes import has_lost_little, refuse_substitute

URL = "https://club.test/log"
STORY = "<h1>Log</h1>" + "".join(f"<p>In week {n} the club rowed from the bridge to the weir.</p>" for n in range(9))
BANNER = "<div class=cookie-banner><p>We use cookies for advertising and tracking.</p><button>Accept all</button></div>"


def page(content, url=URL):
    menu = "<header><nav><a href=/a>Boats</a><a href=/login>Log in</a></nav></header>"
    html = f"<meta charset=utf-8><title>Club</title><body>{menu}<main>{content}</main><footer>Club</footer></body>"
    return Page(Document(url, html.encode(), "text/html", redirected=url != URL))


def verdict(now, url=URL, before=STORY):
    try:
        read(page(now, url), TextSettings())
        if before:
            old, new = page(before), page(now, url)
            texts = read(old, TextSettings()).text, exact_text(old, TextSettings()), exact_text(new, TextSettings())
            refuse_substitute(old, new, keeps_its_content=has_lost_little(*texts))
    except Unreadable as error:
        return error.code
    return "page"


NAMED_SIGN_INS = [
    "<h1>Sign in</h1><button>Sign in with Google</button><button>Sign in with Microsoft</button>",
    "<h1>Welcome back</h1><a href=/auth/github>Continue with GitHub</a>",
    "<h1>Log in</h1><p>Use your fingerprint or face.</p><button>Use a passkey</button>",
    "<h1>Anmelden</h1><a href='https://id.test/a?client_id=1&redirect_uri=x'>Weiter mit dem Firmenkonto</a>",
    "<h1>Connexion</h1><form action=/session><input name=identifier><button>Suivant</button></form>",
]
OTHER_SIGN_INS = [
    "<h1>Check in with us</h1><p>We will send you a link.</p><form><input type=email><button>Send magic link</button></form>",
    "<h2>Üdvözöljük</h2><p>Adja meg a címét.</p><form><input autocomplete='username webauthn'><button>Tovább</button></form>",
    "<h1>Καλώς ήρθατε</h1><button>Συνέχεια με Google</button><button>Συνέχεια με Apple</button>",
    "<h1>Log</h1><p>Sign in to view this page.</p><a href=/login?next=/log>Go</a>",
    "<h1>Club portal</h1><p>Choose your organisation.</p><form action=/saml2/start><select></select><button>Next</button></form>",
    "<button>Continue with SSO</button>",
    "<h1>Welcome back</h1><p>We will send you a link.</p><form method=post action=/session><input type=email><button>Go</button></form>",
    "<h1>Connexion</h1><form method=post><label>Numéro de mobile<input type=tel></label><button>Recevoir un code</button></form>",
    "<h1>扫码登录</h1><img src=/qr.png alt=''><p>请使用微信扫描二维码</p>",
    "<h1>Identifiera dig</h1><a href=/start/1>Mobilt BankID</a> <a href=/start/2>Freja eID</a>",
]


@pytest.mark.parametrize("content", NAMED_SIGN_INS)
def test_a_page_that_is_named_for_signing_in_needs_no_password_and_no_baseline(content):
    assert verdict(content, before=None) == "login_wall"


@pytest.mark.parametrize("content", OTHER_SIGN_INS)
def test_a_way_to_sign_in_in_the_place_of_the_content_is_a_wall(content):
    assert verdict(content) == "login_wall"


def test_a_redirect_to_a_sign_in_address_is_a_wall_in_any_language():
    assert verdict("<h1>Velkomin</h1><p>Veldu leið.</p>", "https://id.test/oauth2/authorize?a=1") == "login_wall"


PAY_OR_CONSENT = [
    "<h1>Willkommen</h1><h2>Mit Werbung lesen</h2><p>Wir und unsere Partner setzen Cookies für Werbung und Tracking.</p>"
    "<button>Zustimmen und weiter</button><h2>Ohne Werbung lesen</h2><p>Im Abo ab 2,99 € im Monat.</p><a href=/abo>Abo</a>",
    "<h1>Your choice</h1><p>We and our 112 partners use cookies to show personalised ads.</p><button>Accept all</button>"
    "<p>Or read without ads for £3.99 a month.</p><a href=/subscribe>Reject and pay</a>",
    "<h1>Soutenez-nous</h1><p>Nous utilisons des cookies pour la publicité.</p><a href=/ok>Accepter et continuer</a>"
    "<p>Sans publicité : 2 € par mois.</p><a href=/abo>S’abonner</a>",
]
OTHER_CONSENTS = [
    "<h1>Tervetuloa</h1><p>Tilaa 4,90 € / kk.</p><p>Käytämme evästeitä mainontaan.</p><button>Jatka</button>",
    "<h1>Sveiki</h1><p>Izvēlieties, kā lasīt.</p><form action=/consent/save><button>Turpināt</button></form><p>3 € mēnesī</p>",
    "<h1>Log</h1><p>Para seguir leyendo, acepta las cookies de publicidad o paga 1 € al mes.</p><button>Seguir</button>",
    "<div class=consent-overlay><p>We use cookies on this site.</p><button>Accept</button><p>Or pay €2 a month.</p></div>",
    "<h1>Welkom</h1><p>Wij gebruiken cookies om onze site te verbeteren en reclame te tonen.</p><button>Akkoord</button>",
]


@pytest.mark.parametrize("url", [URL, "https://club.test/valinta?from=log"])
@pytest.mark.parametrize("content", PAY_OR_CONSENT + OTHER_CONSENTS)
def test_a_request_for_consent_in_the_place_of_the_content_is_a_wall(content, url):
    assert verdict(content, url) == "consent_wall"


@pytest.mark.parametrize("content", PAY_OR_CONSENT)
def test_consent_or_pay_does_not_become_a_baseline(content):
    assert verdict(content, before=None) == "consent_wall"


@pytest.mark.parametrize(
    "content",
    [
        "<h1>Log</h1><p>The season is over for this year.</p><a href=/login>Log in</a>",
        "<h1>Entries have closed</h1><p>Crews can still see their times.</p><button>Sign in with Google</button>",
        "<h1>Thank you for rowing</h1><p>The club has merged with its neighbour.</p><button>Log in</button>",
        "<h1>Regatta</h1><p>Be the first to hear.</p><form action=/news><input type=email><button>Tell me</button></form>",
        "<h1>Anmeldung geöffnet</h1><form action=/anmelden><input type=email><button>Jetzt anmelden</button></form>",
        "<h1>Our app</h1><p>The log is in the app.</p><button>Get it on Google Play</button><a href=//github.com/c>GitHub</a>",
        "<h1>Log in is changing this spring</h1><p>Members will get a letter.</p>",
        "<h1>Sign in</h1><p>The members' area has closed.</p>",
        "<h1>Training</h1><p>Find a time that suits you.</p><form action=/sessions><input name=q><button>Find</button></form>",
        "<h1>Log</h1><p>No races this year.</p>" + BANNER,
        "<h1>Oars</h1><p>€120, sold out.</p>" + BANNER,
        "<h1>Bake sale</h1><p>Oat cookies, €2 a bag.</p><button>Add to basket</button>",
        "<h1>Plans</h1><p>Free, with ads.</p><p>No ads: €4 a month.</p><button>Buy</button>",
        "<h1>Plans</h1>"
        + "".join(f"<p>{n} boats, with a rack and a locker each: €{n}0.</p>" for n in range(1, 12))
        + "<p>This site uses cookies. <button>Fine</button></p>",
        "<h1>Sponsors</h1><p>Become a partner, and advertise on our boats.</p><p>From €90.</p><button>Ask us</button>",
        "<h1>New terms</h1><p>Crews must wear life jackets from May.</p><button>I agree</button>",
        STORY + PAY_OR_CONSENT[1].replace("h1", "h2") + STORY * 4,
    ],
)
def test_news_beside_a_button_is_the_page(content):
    assert verdict(content) == "page"


@pytest.mark.parametrize("url", ["https://club.test/blog-online", "https://club.test/informed-consent-form"])
def test_a_page_that_has_moved_is_the_page(url):
    assert verdict("<h1>The log</h1><p>It starts afresh.</p><button>Print</button>", url) == "page"


def test_a_cookie_policy_that_is_rewritten_is_the_page():
    before = "<h1>Cookies</h1>" + "".join(f"<p>We use cookie {n} on this site for advertising.</p>" for n in range(9))
    now = "<h1>Cookies</h1><p>We now use one cookie, with your consent.</p><button>Accept</button>"
    assert verdict(now, before=before) == "page"


def test_a_page_that_has_lost_little_is_no_wall_whatever_it_offers_in_structured_data():
    story = "\n".join(f"In week {n} the club rowed from the bridge to the weir." for n in range(9))
    offers = "\n".join(f"Offer: Boat {n}, 120.00 EUR, in stock" for n in range(99))
    assert has_lost_little(story, story, story.replace("week 3", "week three"))
    assert not has_lost_little(f"{story}\n{offers}", f"{story}\n{offers}", f"Sign in\n{offers}")
