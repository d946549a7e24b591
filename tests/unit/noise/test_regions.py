import pytest

from pagewatch.domain.reading import TextSettings
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.pages import INTRO, html, watched

CARDS = "<a href=/1><img src=/1.png>{}</a><a href=/2><img src=/2.png>Mallet</a>"
NOISE = [
    ("consent", "<div id=onetrust-consent-sdk><p>{}</p></div>"),
    ("consent", "<div class=cookieBar>This site uses cookies. {}</div>"),
    ("consent", "<div role=dialog><h1>Datenschutz</h1>Wir verwenden Cookies. {}<button>Zustimmen</button></div>"),
    (
        "consent",
        "<div class=x9><p>Ce site utilise des cookies pour mesurer son audience. {}<p><button>Tout accepter</div>",
    ),
    ("consent", "<div class=gdpr>当サイトはクッキーを使用します。{}<a href=#>同意する</a></div>"),
    ("advertising", "<div id=div-gpt-ad-17-0>{}</div>"),
    ("advertising", "<aside class=ad><small>Anzeige</small><a href=//ads.example/1>{}</a></aside>"),
    ("advertising", "<div class=side_ad><span>广告</span><a href=//ads.example/1>{}</a></div>"),
    ("advertising", "<div class=promo><span>Sponsored</span><a rel=sponsored href=//ads.example/1>{}</a></div>"),
    ("recommendations", f"<div class=related-products>{CARDS}</div>"),
    ("recommendations", f"<section><div><h2>You may also like</h2></div><div>{CARDS}</div></section>"),
    ("recommendations", f"<div><h3>猜你喜欢</h3>{CARDS}</div>"),
    (
        "recommendations",
        "<ul aria-label='Related articles'><li><a href=/1>Oiling {} saws</a><li><a href=/2>Files</a></ul>",
    ),
    ("advertising", "<div class=advertisement><a href=//ads.example/1><img src=/{}.png></a></div>"),
    ("widget", "<div class=chat-widget>{} is online</div>"),
    ("widget", "<div class=countdown>{} 02:13:45</div>"),
    ("widget", "<div><p>Suggested questions</p><button>What is {}?</button></div>"),
    ("build-number", "<footer><a href=/about>About</a><span>Build 7f3a{}</span></footer>"),
    ("hidden", "<p>Hello</p><div style='DISPLAY: none'>web-{}</div>"),
    ("hidden", "<form><div class=gform_validation_container><label>{}</label></div></form>"),
    ("consent", "<div class=x9><p>当サイトではクッキーを使用しています。{}<p><button>同意する</div>"),
    ("consent", "<div role=dialog>We and our {} partners store information on your device.</div>"),
    ("advertising", "<div class=werbung><a href=/rates>Anzeige</a><a href=//ads.example/{}><img src=/a.png></a></div>"),
    ("advertising", "<div data-ad-slot=7>{}</div>"),
    ("advertising", "<p class=sponsored><b>Sponsored link:</b> <a href=//ads.example/1>{}</a></p>"),
    ("recommendations", f"<aside><h3>Meistgelesen</h3>{CARDS}</aside>"),
    ("widget", "<span class=view-count><i class=eye></i> {}</span>"),
    ("widget", "<div class=countdown><b>02</b>:<b>{}</b></div>"),
    ("widget", "<time datetime=2031-03-04T10:22:31Z>{}h</time>"),
    ("widget", "<span class=age-days title='2031-03-04 10:22:31 +0000'>{} napja</span>"),
    ("widget", "<a href=/c><span class=age>{} min ago</span>Sharpen the saw before each use of it.</a>"),
    ("widget", "<a class=skip-link href=#main>Skip {}</a>"),
    ("widget", "<div class=browser-warning>Version {} is too old</div>"),
    ("consent", "<div class=cookie-banner><p>Mēs izmantojam sīkdatnes. {}<p><button>Piekrītu</button></div>"),
]
CONTENT = [
    "<p>Rex, a collie <span class=age>{} months</span>",
    "<div class=cookie-banner><p>A dozen for £{}<p><button>Order</button></div>",
    "<div class=cookie-banner>Shortbread is back on {} May</div>",
    "<div class=advertisement><b>Advertisement</b><p>Applications for {} posts of clerk close on 4 May.</p></div>",
    "<div class=advert><h5>Advertisement</h5><a href=/notices/7>Recruitment of {} clerks</a></div>",
    "<div class=advertisements><h5>Advertisements</h5><a href=//jobs.example/7>Recruitment of {} clerks</a></div>",
    "<div class=ad-banner><a href=//files.example/tender.pdf>Tender {} of 2027</a></div>",
    "<aside class=anzeige><small>Anzeige</small><a href=//www.shop.example/amt><img src=/{}.png></a></aside>",
    "<div class=advertisement><a href=/jobs/4>Welder, grade {}</a> Closes in June</div>",
    "<div class=related-products><h2>Also withdrawn</h2><a href=/a>Saw {}</a> <a href=/b>Plane</a></div>",
    "<div><h3>Recommended for you</h3><p>Workshop, £{} a year</p><a href=/buy>Buy</a><a href=/try>Try</a></div>",
    "<ul><li id=taboola>Taboola, {} months</ul>",
    "<div id=publicite><b>Publicité</b><p>Ces cookies durent {} mois.</p></div>",
    "<p id=recaptcha>Data is kept for {} months.</p>",
    "<div class=recommendation-item><p>Boil water for {} minutes.</p><a href=/more>More</a></div>",
    f"<section><h2>Most read</h2>{CARDS}</section>",
    "<div class=countdown>Sale ends on {} March at 23:59</div>",
    "<time datetime=PT3H>{}h</time>",
    "<time datetime=2031-03-04T11:00>{}h</time>",
    "<span class=review-count>{}</span>",
    "<div class=skip-link-target>Open until {}</div>",
    "<p>$2 <span class=price-yearly style='display:none'>${}</span>",
    "<ul><li>Oak<li hidden>Ash {}</ul>",
    "<p class=hidden>{} in stock</p>",
    "<section id=cookies><h2>Cookies</h2><p>This site uses cookies, kept for {} days.</p></section>",
    "<main><div class=cookie-notice><p>We use cookies from {}.</p><button>Cookie settings</button></div></main>",
    "<div class=cookie-banner>Oat cookies, {} a box</div>",
    "<div role=dialog>Closed on {}<button>OK</button></div>",
    "<div id=ot-sdk-cookie-policy><table><tr><td>_ga<td>{}</table></div>",
    "<div class=ad><a href=/flat/1>Flat to let, {}</a></div>",
    "<section id=advertising><h2>Advertisements</h2><p>We share data with {}.</p></section>",
    "<div id=google-adsense><h3>AdSense</h3><p>Data is kept for {} months.</p></div>",
    "<div id=recaptcha><h3>reCAPTCHA</h3><p>Data is kept for {} months.</p></div>",
    "<div role=dialog><p>We use cookies. "
    + "Goods stay ours until paid for. " * 60
    + "{}<button>Accept</button></div>",
    "<div class='cookie-policy with-sidebar'><a href=#use>Acceptable use</a><p>We use cookies for {} days.</div>",
    "<div class=sponsors><a href=//x.example rel=sponsored>{}</a></div>",
    "<div class=recommendations><p>Boil water for {} minutes.</p><a href=/more>More</a></div>",
    "<div class=related-items><a href=/fees.pdf>Fees {}</a></div>",
    f"<div class=most-popular>{CARDS}</div>",
    "<div class='plan recommended'><a href=/buy>Pro {}</a></div>",
    "<div class=countdown>Only {} left</div>",
    "<div><button>Can I return {}?</button><button>Is it oak?</button></div>",
    "<div class=card-footer><span>Version 1.2.{}</span></div>",
    "<footer><p>Latest release: <b>v1.2.{}</b></p></footer>",
    "<div aria-hidden=true><p>{}</p></div>",
    "<div role=tabpanel hidden>{}</div>",
    "<button>How long?</button><div hidden>{} days</div>",
    "<div hidden id=S:1>{}</div>",
    "<span class=sr-only>${}</span>",
]


@pytest.mark.parametrize(("rule", "markup"), NOISE)
def test_noise_is_dropped_and_reported(rule, markup):
    assert watched(INTRO + markup.format(11)) == watched(INTRO + markup.format(12))
    dropped = read(Page(html(INTRO + markup.format(11))), TextSettings(scope="page")).dropped
    assert [name for name, text in dropped if "11" in text] == [rule]


@pytest.mark.parametrize("markup", [markup for rule, markup in NOISE if rule != "hidden"])
def test_noise_off_keeps_it(markup):
    assert "11" in watched(INTRO + markup.format(11), noise="off")


@pytest.mark.parametrize("markup", CONTENT)
def test_content_that_looks_like_noise_counts(markup):
    assert watched(INTRO + markup.format(11)) != watched(INTRO + markup.format(12))


@pytest.mark.parametrize("noise", ["on", "off"])
@pytest.mark.parametrize("hiding", ["hidden", "class='badge d-none'"])
def test_showing_a_hidden_notice_is_a_change(noise, hiding):
    page = INTRO + "<p {}>Sold out</p>"
    assert watched(page.format(hiding), noise=noise) + "\n\nSold out" == watched(page.format(""), noise=noise)


def test_a_badge_for_wide_screens_is_not_hidden():
    assert "Sold out" in watched(INTRO + "<p class='hidden md:block'>Sold out</p>")


def test_a_count_goes_with_its_noun():
    page = INTRO + "<p><span class=comment-count>{}</span> {}"
    assert watched(page.format(1, "comment")) == watched(page.format(2, "comments"))


def test_a_selected_region_is_kept_with_its_parts():
    page = f"{INTRO}<div class=related-products><p>Picks</p><div class=related-items>{CARDS}</div></div>"
    assert "Mallet" in watched(page, selector=".related-products")
    assert "Mallet" in watched(page, selector=".related-products a")


def test_noise_inside_a_selection_is_dropped():
    assert watched("<main><p>Ferry at 9</p><div class=ad-slot>Buy</div></main>", selector="main") == "Ferry at 9"


def test_a_page_of_recommendations_is_content():
    assert "Mallet" in watched(f"<p>Picks</p><div class=recommended-products>{CARDS.format('Long saw')}</div>")
