"""Invented pages, model-labelled."""

import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read

URL = "https://shop.test/orders"
FORM = '<form><label>Name <input name="u"></label><input type="password"><button>OK</button></form>'
SCRIPT = '<script src="/app.js"></script>'
MENU = "<nav>" + "".join(f'<a href="/{n}">Department {n}</a>' for n in range(20)) + "</nav>"
FOOTER = '<footer><a href="/about">About</a><p>© 2031 Larch Ltd. All rights reserved.</p></footer>'
STORY = "".join(f"<p>In week {n} the club rowed from the old bridge to the weir and back again.</p>" for n in range(6))


def verdict(title, body, url=URL, *, redirected=False, selector=None):
    html = f"<!doctype html><meta charset=utf-8><title>{title}</title><body>{body}"
    try:
        read(Page(Document(url, html.encode(), "text/html", redirected=redirected)), TextSettings(selector=selector))
    except Unreadable as error:
        return error.code
    return "page"


WALLS = {
    "bot_challenge": [
        ("Just a moment...", "<h1>shop.test</h1><p>Verifying you are human. This may take a few seconds.</p>"),
        ("shop.test", '<iframe src="https://geo.captcha-delivery.com/captcha/?c=1"></iframe>'),
        ("Egy pillanat…", "<h1>shop.test</h1><script>window._cf_chl_opt={}</script>"),
        ("Access Denied", "<h1>Access Denied</h1>You don't have permission to access this server.<p>Reference #18.2"),
        ("Larch", MENU + "<h1>Are you a robot?</h1><p>Tick the box below to carry on shopping.</p>" + FOOTER),
        ("", "<p>Our systems have detected unusual traffic from your network. Please try again later.</p>"),
        ("Larch", '<p>Help us keep the site safe.</p><div class="cf-turnstile" data-sitekey="k"></div>'),
        ("Security check", "<p>A quick verification, and you are on your way.</p>"),
        ("Sicherheitsprüfung", "<p>Bitte bestätigen Sie, dass Sie ein Mensch sind.</p>"),
        ("Un instant…", "<p>Nous vérifions que vous n’êtes pas un robot.</p>"),
        ("Larch", "<p>Confirma que no eres un robot para continuar.</p>"),
        ("Larch", "<h1>Подтвердите, что вы не робот</h1>"),
        ("安全验证", "<p>请完成下方验证后继续操作</p>"),
        ("Larch", "<p>あなたが人間であることを確認します。しばらくお待ちください。</p>"),
    ],
    "block_page": [
        ("403 Not from your network", "<h1>Not from your network</h1><p>Trace ID: 90817263</p>"),
        ("Larch", "<h1>Error 429</h1><p>Lassítson.</p>"),
        ("451 Unavailable For Legal Reasons", "<p>See the court order.</p>"),
    ],
    "consent_wall": [
        (
            "Before you continue",
            "<h1>Before you continue to Larch</h1><p>We use cookies.</p><button>Accept all</button>",
        ),
        ("Larch", "<h1>Larch</h1><p>You need to accept cookies to continue.</p>"),
    ],
    "outage_notice": [
        ("", "The website encountered an unexpected error. Try again later."),
        ("", "<b>Fatal error</b>: Allowed memory size exhausted in /srv/index.php on line 4"),
        ("Fehler", "<p>Es gab einen kritischen Fehler auf deiner Website.</p>"),
        ("Back soon", "<h1>Back soon</h1><p>We are restarting the shop.</p>"),
        ("502 Bad Gateway", "<center><h1>502 Bad Gateway</h1></center><hr><center>nginx</center>"),
        ("Database Error", "<h1>Error establishing a database connection</h1>"),
        ("Larch", MENU + "<h1>We’ll be right back!</h1><p>Our site is down for maintenance.</p>" + FOOTER),
        ("Larch", "<h1>Larch</h1><p>Our website is temporarily unavailable. See our status page, or come back.</p>"),
        ("Wartungsarbeiten", "<h1>Wartungsarbeiten</h1><p>Unser Shop ist derzeit nicht erreichbar.</p>"),
        ("Larch", "<h1>Site en maintenance</h1><p>Merci de réessayer plus tard.</p>"),
        ("Larch", "<h1>Sito in manutenzione</h1><p>Torneremo presto online.</p>"),
        ("Larch", "<h1>Estamos em manutenção</h1>"),
        ("Maintenance", "<h1>Maintenance</h1><p>Notre site revient très vite.</p>"),
        ("Przerwa techniczna", "<p>Zapraszamy wkrótce.</p>"),
        ("系统维护", "<p>网站正在维护，请稍后再试。</p>"),
        ("メンテナンスのお知らせ", "<p>ただいまメンテナンス中です。ご迷惑をおかけします。</p>"),
    ],
    "login_wall": [
        (
            "Minutes",
            MENU + "<h1>Minutes</h1><p>Only the committee may read these, so log in first.</p>" + FORM + FOOTER,
        ),
        ("Sign in | Larch", MENU + "<h1>Sign in</h1>" + FORM + "<p>New here? Create an account.</p>" + FOOTER),
        ("Larch", "<p>Your session has expired. Please log in to continue.</p>" + FORM),
        ("Larch", '<p>You must be logged in to view this page.</p><a href="/login">Log in</a>'),
        ("Log in to Larch", '<form><input type="email"><button>Next</button></form>'),
        ("Anmelden – Larch", "<h1>Anmelden</h1>" + FORM),
        ("Larch", "<h1>Iniciar sesión</h1>" + FORM),
        ("用户登录", FORM),
        ("Larch", "<h1>Restricted area</h1><p>Enter your password to go on.</p>" + FORM),
        ("Larch", "<h1>Larch</h1><h2>Log in</h2>" + FORM),
        ("Larch", "<p>このページを見るにはログインが必要です。</p>" + FORM),
    ],
    "page_not_found": [
        ("Page not found – Larch", MENU + "<h1>Oops! That page can’t be found.</h1><p>Try a search.</p>" + FOOTER),
        ("Larch", "<h1>404</h1><p>Die Seite wurde nicht gefunden.</p>"),
        ("Larch", "<h1>ページが見つかりません</h1>"),
    ],
    "javascript_shell": [
        ("Larch", '<p>Loading<p>Sorry to interrupt<p>CSS Error<p><a href="?">Refresh</a>' + SCRIPT),
        ("Larch", '<div id="root"></div>' + SCRIPT),
        ("Larch", "<noscript>You need to enable JavaScript to run this app.</noscript><div></div>" + SCRIPT),
        ("Larch", '<a href="#main">Skip to content</a><div id="root">Loading your orders…</div>' + SCRIPT),
        ("Larch", "<app-root>Loading…</app-root>" + SCRIPT),
        ("Larch", MENU + '<div id="app"></div>' + FOOTER + SCRIPT),
        ("Larch", '<div id="root"><img src="/spinner.gif" alt=""><p>Loading...</p></div>' + SCRIPT),
        ("Larch", "<h1>Larch</h1><p>Bitte aktivieren Sie JavaScript.</p>" + SCRIPT),
    ],
}

PAGES = [
    ("403 Quay Street", "<h1>403 Quay Street</h1><p>This flat is let.</p>"),
    ("Error 403 in the app", "<h1>Error 403 in the app</h1>" + STORY * 4),
    ("Sold out", "<h1>Sold out</h1>" + SCRIPT),
    ("Oak stool", '<h1>Oak stool</h1><p>This product has been discontinued.</p><div id="app"></div>' + SCRIPT),
    ("Oak stool", "<h1>Oak stool</h1><p>Temporarily unavailable.</p>"),
    ("Oak stool", "<h1>Oak stool</h1><p>Back soon</p>"),
    ("Oak stool", "<h1>Oak stool</h1><p>Three legs, oiled by hand.</p><p>Sign in to see prices.</p>" + FORM),
    ("Oak stool", '<h1>Oak stool</h1><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'),
    ("Café Larch", "<h1>Back soon</h1><p>We are on holiday until 3 March.</p>"),
    ("Pool", "<h1>Pool closed for maintenance</h1><p>The gym stays open.</p>"),
    ("Tickets", "<h1>Tickets</h1><p>No appointments are available. Please try again later.</p>"),
    ("Bookings", "<h1>Passport appointments</h1><p>The booking service is currently unavailable.</p>"),
    ("Scheduled maintenance", "<h1>Scheduled maintenance</h1><p>The site will be offline on 3 May from 02:00.</p>"),
    ("Larch Status", "<h1>Service unavailable</h1><p>Our website is currently down.</p>"),
    ("Larch", "<h1>Service unavailable</h1><p>We are investigating errors in the API.</p>"),
    ("Just a Moment", "<h1>Just a Moment</h1><p>A novel by A. Writer, out in May.</p>"),
    ("Why sites ask you to verify you are human", "<h1>Why sites ask you to verify you are human</h1><p>Bots.</p>"),
    ("Captcha", "<h1>Captcha</h1><p>A captcha shows “Verify you are human” and waits for a click.</p>"),
    ("Are you a robot?", "<h1>Are you a robot?</h1>" + STORY * 2),
    ("Contact", "<h1>Contact</h1><form><textarea></textarea><p>Please confirm you are not a robot.</p></form>"),
    ("Rowing club", "<aside><h1>Log in</h1>" + FORM + "</aside>" + STORY),
    ("Rowing club", "<aside><h2>Log in</h2>" + FORM + "</aside><h1>News</h1><p>The regatta is on 3 May.</p>"),
    ("Rowing club", "<aside><h2>Log in</h2>" + FORM + "</aside><h2>News</h2><p>The regatta is on 3 May.</p>"),
    ("Rowing club", "<p>Our website is undergoing maintenance.</p><h1>News</h1>" + STORY),
    ("Anmeldung", '<h1>Anmeldung</h1><p>Der Kurs beginnt am 3. Mai.</p><form><input type="email"></form>'),
    ("Waiting list", '<h1>Waiting list</h1><form><input type="email"><div class="g-recaptcha"></div></form>'),
    ("Tickets", "<h1>Sorry</h1><p>No tickets are left for this show. Please try again later.</p>"),
    ("Bot checks", "<h1>Bot checks</h1><p>A challenge page asks you to verify you are human.</p>"),
    ("Jobs", "<h1>Jobs</h1><p>No open positions.</p><h3>Staff login</h3>" + FORM),
    ("Club", '<h1>Entries are open</h1><form><input name="who"><div class="g-recaptcha"></div></form>'),
    ("Form", "<h1>Before you continue</h1><p>Have your passport number to hand.</p>"),
    ("Visitors", "<p>404</p>"),
    ("Downloads", '<div id="app"></div><ul><li><a href="/v2.zip">v2.zip</a></li></ul>' + SCRIPT),
    ("Menu", '<img src="/menu-week-3.png" alt="Menu" width="900" height="900">' + SCRIPT),
]


@pytest.mark.parametrize(("code", "title", "body"), [(code, *page) for code, pages in WALLS.items() for page in pages])
def test_a_wall_is_an_error_with_its_own_code(code, title, body):
    assert verdict(title, body) == code


@pytest.mark.parametrize(("title", "body"), PAGES)
def test_a_page_that_resembles_one_is_the_page(title, body):
    assert verdict(title, body) == "page"


def test_a_proxys_plain_words_are_an_outage_unless_health_is_what_is_watched():
    with pytest.raises(Unreadable, match="outage"):
        read(Page(Document(URL, b"no healthy upstream", "text/plain")), TextSettings())
    assert (
        read(Page(Document("https://shop.test/health", b"Service Unavailable", "text/plain")), TextSettings()).kind
        == "text"
    )


def test_a_sign_in_page_is_the_page_when_it_was_asked_for():
    page = ("Sign in", "<h1>Sign in</h1>" + FORM)
    assert verdict(*page, "https://shop.test/login") == "page"
    assert verdict(*page, "https://shop.test/", selector="h1") == "page"
    assert verdict(*page, "https://shop.test/login?next=/orders", redirected=True) == "login_wall"


def test_a_redirect_to_a_password_form_is_a_wall_in_any_language():
    assert verdict("Belépés", "<h1>Belépés</h1>" + FORM, "https://shop.test/login", redirected=True) == "login_wall"


def test_a_wall_is_found_inside_a_sites_whole_menu_and_footer():
    chrome = "<header><p>Free delivery over $50</p>" + MENU * 20 + "</header>"
    assert verdict("Log in", f"{chrome}<main><h1>Log in</h1>{FORM}</main>") == "login_wall"
    assert verdict("Larch", f"{chrome}<h1>Log in</h1>", "https://shop.test/login", redirected=True) == "login_wall"
    assert verdict("Larch", f"{chrome}<main><h1>Page not found</h1></main>") == "page_not_found"
    assert verdict("Page not found", f"{chrome}<main><h1>Page not found</h1>{STORY * 4}</main>") == "page"


def test_a_selection_is_the_page_unless_the_whole_response_is_a_wall():
    assert verdict("Larch", "<p id=api>Service unavailable</p>" + STORY, selector="#api") == "page"
    assert verdict(*WALLS["bot_challenge"][0], selector="body") == "bot_challenge"
    assert verdict(*WALLS["bot_challenge"][0], selector="#price") == "bot_challenge"
    assert verdict("Larch", "<h1>Site en maintenance</h1>", selector="body") == "outage_notice"
    assert verdict("Larch", "<p id=price>Loading…</p>" + STORY + SCRIPT, selector="#price") == "javascript_shell"
