"""What does, and does not, make a page look different. Many cases share a page, so that they take few renders."""

# ruff: noqa: E501  (A case reads best on one line.)

import re
from dataclasses import replace

import pytest

from pagewatch.domain.browser import BrowserOptions
from pagewatch.domain.document import PageRequest
from pagewatch.domain.look import LookOptions
from pagewatch.look.findings import find
from pagewatch.look.model import Look
from pagewatch.look.telling import tell
from tests.browser.render.looks import (
    SVG,
    coarser,
    edited,
    film,
    offer,
    photo,
    restyled,
    sections,
    square_code,
    stamped,
    warmer,
)
from tests.support.site import Reply, Site

FILES = {
    **{f"/{seed}.png": photo(seed) for seed in range(1, 13)},
    "/renamed.png": photo(1),
    "/stamped.png": photo(1, change=stamped),
    "/coarser.png": photo(1, change=coarser),
    "/warmer.png": photo(1, change=warmer),
    "/larger.png": photo(1, 300, 150),
    "/slow.png": replace(photo(1), delay=1.5),
    "/film.png": film(1, 2, 3),
    "/same-film.png": film(1, 2, 3),
    "/ring.svg": Reply('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>', headers=SVG),
    "/tidied.svg": Reply('<svg viewBox="0 0 16 16" xmlns="http://www.w3.org/2000/svg"><circle r="6" cx="8" cy="8"/></svg>', headers=SVG),
    **{f"/code-{seed}.svg": square_code(seed) for seed in (1, 2)},
    **{f"/{share}-off.svg": offer(f"{share}% off all moorings") for share in (20, 30)},
    "/green.html": Reply("<p>Tide gauge <b style='background: green; padding: 0 8px'></b>"),
    "/red.html": Reply("<p>Tide gauge <b style='background: red; padding: 0 8px'></b>"),
}  # fmt: skip
PICTURE = "<img src=/1.png width=360 height=180>"
WORDS = "The ferry leaves from the north quay on every day of the week, and waits for the last train. "
GREEN, RED = "#2a4", "#e43"


def light(name, colour=GREEN, more=""):
    return f'<p>{name} <span class=dot style="background: {colour}" {more}></span></p>'


def rows(*names):
    cells = "".join(f"<tr><td>{name}<td>Berth for {name}" for name in names)
    return f"<table>{cells}</table><style>:section tr:nth-child(odd) {{background: #9cf}}</style>"


def lists(*names):
    return "".join(f"<{tag}>{''.join(f'<li>{name} for {tag}' for name in names)}</{tag}>" for tag in ("ul", "ol"))


def days(*states):
    bars = "".join(f"<i style='width: 6px; height: 30px; background: {RED if down else GREEN}'></i>" for down in states)
    return f"<p>Uptime</p><div style='display: flex; gap: 2px'>{bars}</div>"


def news(*seeds):
    item = "<article><img src=/{0}.png width=120 height=60><p><b style='color: #c00'>Sport</b></p><p>Story {1}</p></article>"
    return "".join(item.format(seed, "ABCDEFGHIJ"[seed]) for seed in seeds)


def shelf(*items):
    item = "<li><p>{}</p><button style='background: {}; color: #fff; border: 0'>Add to basket</button>"
    return "<ul>" + "".join(item.format(name, colour) for name, colour in items) + "</ul>"


def services(*items):
    return (
        "<table>"
        + "".join(
            f"<tr><td><span class=dot style='background: {colour}'></span><td>Online<td>{name}"
            for name, colour in items
        )
        + "</table>"
    )


def tags(*names):
    shown = "".join(f"<span style='background: #fd8; padding: 4px'>{name}</span>" for name in names)
    return f"<p style='display: flex; flex-wrap: wrap; gap: 6px; width: 300px'>{shown}</p>"


def banner(words):
    return f'<div style="background: url(/2.png) center/cover; width: 500px; padding: 30px">{words}</div>'


def slides(name, first, pictures=(3, 4, 5), how="style.display = n == at ? '' : 'none'", style=""):
    shown = "".join(f'<img src=/{seed}.png width=240 height=120 style="{style}">' for seed in pictures)
    turn = f"[...{name}.children].forEach((each, n) => each.{how})"
    code = (
        f"let at = {first}; const turn = () => {turn}; turn(); setInterval(() => {{at = (at + 1) % 3; turn()}}, 4000)"
    )
    return f'<div id={name} style="position: relative; height: 120px">{shown}</div><script>{{{code}}}</script>'


def chart(name, values, is_animated=False):
    bars = f"{values}.forEach((v, n) => pen.fillRect(n * 40, 100 - v * part, 30, v * part))"
    draw = f"part => {{pen.clearRect(0, 0, 300, 100); {bars}}}"
    grow = "const step = t => {start ??= t; draw(Math.min((t - start) / 900, 1)); t - start < 900 && requestAnimationFrame(step)}"
    run = f"let start; {grow}; requestAnimationFrame(step)" if is_animated else "draw(1)"
    code = f"const pen = {name}.getContext('2d'), draw = {draw}; {run}"
    return f"<canvas id={name} width=300 height=100></canvas><script>{{{code}}}</script>"


def cards(*seeds):
    card = "<div><img src=/{0}.png width=160 height=80><p>Boat of class {1}</p></div>"
    shown = "".join(card.format(seed, "ABCDEFGHIJ"[seed]) for seed in seeds)
    return f'<div style="display: grid; grid-template-columns: repeat(3, 180px)">{shown}</div>'


PULSE = "<style>@keyframes pulse {50% {opacity: .2; scale: 1.6}} :section .dot {animation: pulse 1s infinite}</style>"
BLINK = "<script>setInterval(() => lamp.style.opacity = lamp.style.opacity == '1' ? '.3' : '1', 500)</script>"
SHADOW = (
    f"<div><template shadowrootmode=open><p>Crane <b style='background: {GREEN}; padding: 0 8px'></b></template></div>"
)
LINE = '<svg width=600 height=120><polyline fill=none stroke=blue stroke-width=2 points="0,90 300,85 450,80 600,90"/></svg>'
BAR = '<p>Fuel</p><div style="width: 300px; background: #ddd"><div style="height: 10px; background: blue; width: 80%"></div></div>'
STARS = "<p>Rating</p><p>" + '<svg width=16 height=16><path d="M8 0 13 16 0 6H16L3 16Z" fill=orange /></svg>' * 5
TICK = '<p>Licence <svg width=16 height=16><path d="M2 8 6 13 14 3" stroke=black stroke-width=2 fill=none /></svg>'
MAP = (
    f'<svg width=600 height=300><rect width=600 height=300 fill=#eee /><circle cx=213 cy=87 r=5 fill="{GREEN}"/></svg>'
)
BUTTON = '<button style="background: #16c; color: #fff; border: 0; padding: 9px">Book a berth</button>'
ARROW = "<p>Tide <i style='display: inline-block; border: 7px solid transparent; border-top: 0; border-bottom: 12px solid #333'></i></p>"
SWITCH = "<p>Shore power <span style='display: inline-block; width: 44px; background: #ccc'><i style='display: block; width: 20px; height: 20px; background: #333'></i></span></p>"
DIAL = "<p>Berths taken</p><div style='width: 90px; height: 90px; border-radius: 50%; background: conic-gradient(teal 80%, #ddd 0)'></div>"
PAIR = "<div class=pair style='display: flex; width: 800px'><p style='flex: 1'>Arrivals board</p><p style='flex: 1'>Departures board</p></div>"
FAR = "<div style='content-visibility: auto; contain-intrinsic-size: 40px'>{}</div><div style='height: 2500px'></div>"
GLASS = "<div style='background: linear-gradient(#fff, #06c)'>{}<p>Sonar <svg width=30 height=30><circle cx=15 cy=15 r=9 /></svg></p><p style='height: 200px'></div>"
SPRITE = "<p>Flag <i style='display: inline-block; width: 24px; height: 24px; background: url(/3.png) 0 0'></i></p>"
SYMBOLS = "<svg style='display: none'><symbol id=yes viewBox='0 0 8 8'><circle cx=4 cy=4 r=4 /></symbol><symbol id=no viewBox='0 0 8 8'><path d='M4 0 8 8H0Z'/></symbol></svg><p>Permit <svg width=18 height=18><use href=#yes /></svg></p>"
TABS = (
    "<p><a class=one>Tides</a> <a class=two>Winds</a></p><style>:section .one {border-bottom: 3px solid blue}</style>"
)

ALERTS = {
    "Stamp": edited(PICTURE, "1.png", "stamped.png", "picture"),
    "Tint": edited(PICTURE, "1.png", "warmer.png", "picture"),
    "Grey": restyled(PICTURE, "img {filter: grayscale(1)}", "picture"),
    "Blurred": restyled(PICTURE, "img {filter: blur(12px)}", "picture"),
    "Upside down": restyled(PICTURE, "img {rotate: 180deg}", "picture"),
    "Squashed": restyled(PICTURE, "img {height: 60px}", "180 px high → 60 px high"),
    "Hidden picture": restyled("<img src=/10.png>", "img {visibility: hidden}", "has gone"),
    "New picture": ("", "<img src=/11.png>", "has appeared"),
    "Other words too": ("<img src=/6.png alt=Spring>", "<img src=/7.png alt=Winter>", "'Winter' has changed"),
    "Badge": restyled("<p>Mooring</p>", "p::after {content: 'SALE'; background: red; color: white}", "Mooring.* appeared"),
    "Border": restyled("<p style='border: 2px solid green'>Lock</p>", "p {border-color: red !important}", "green border → red"),
    "Shadow tree": edited(SHADOW, GREEN, RED, "Crane.*green → red"),
    "Frame": edited("<iframe src=/green.html></iframe>", "green", "red", "Tide gauge.*green → red"),
    "Pulse": edited(light("Radar") + PULSE, GREEN, RED, "Radar.*green → red"),
    "Blink": edited(light("Beacon", more="id=lamp") + BLINK, GREEN, RED, "Beacon.*green → red"),
    "Amber": edited(light("Pump"), GREEN, "#da0", "Pump.*green → (yellow|orange)"),
    "Exchange": (light("North") + light("South", RED), light("North", RED) + light("South"), "North.*green → red"),
    "New row": (light("East"), light("West") + light("East", RED), "East.*green → red"),
    "Counted light": (light("12 ships waiting"), light("15 ships waiting", RED), "ships waiting.*green → red"),
    "Line chart": edited(LINE, "450,80", "450,20", "drawing has changed"),
    "Map": edited(MAP, GREEN, RED, "drawing"),
    "Growing chart": (chart("grows", [50, 80, 60], True), chart("grows", [50, 20, 60], True), "drawing has changed"),
    "Gauge": edited(BAR, "80%", "30%", "240 px wide → 90 px wide"),
    "Progress": edited("<progress value=.8></progress>", ".8", ".3", "bar"),
    "Stars": restyled(STARS + "</p>", "svg:last-child path {fill: #ccc}", "icon 5 of 5"),
    "Cross": edited(TICK, "M2 8 6 13 14 3", "M3 3 13 13M13 3 3 13", "Licence › icon has changed"),
    "Tick box": edited("<label><input type=checkbox> Diesel</label>", "checkbox", "checkbox checked", "Diesel"),
    "Faded button": restyled(BUTTON, "button {opacity: .35}", "Book a berth.*blue"),
    "Struck": restyled("<p><b>Sunday sailing</b></p>", "p {text-decoration: line-through}", "struck out"),
    "Cut": restyled(f"<p style='width: 300px'>{WORDS * 2}</p>", "p {height: 24px; overflow: hidden}", "cut off"),
    "Typeface": restyled("<p>Opening hours</p>", "p {font-family: monospace}", "another font"),
    "Patch": restyled("<p style='position: relative'>Emergency number</p>", "p::after {content: ''; position: absolute; inset: 0; background: #fff}", "covered|hard to read"),
    "Dark on dark": restyled("<p>Night entry</p>", "p {background: #111}", "hard to read"),
    "Red figure": edited("<p>Level <b style='color: green'>1.2</b></p>", "green'>1.2", "red'>4.8", "green → red"),
    "Cell": edited("<table><tr><td>Monday<td width=40 bgcolor=#bfb><td width=40 bgcolor=#bfb></table>", "#bfb></table", "#fbb></table", "Monday.*green → pale red"),
    "Gradient": edited("<p style='background: linear-gradient(#fff, #8cf)'>Regatta", "#8cf", "#f84", "Regatta"),
    "Broken slide": (slides("b", 0), slides("b", 1, (3, 4, 0)), "is broken"),
    "New slide": (slides("c", 0), slides("c", 1, (3, 4, 12)), "has changed"),
    "Broken background": edited(banner("Welcome aboard"), "2.png", "0.png", "is broken"),
    "Wrong boat": edited(cards(1, 2, 3), "/2.png", "/8.png", "class C.*has changed"),
    "Bullet": restyled("<ul><li>Drawbridge</ul><style>:section li::marker {color: green; font-size: 24px}</style>", "li::marker {color: red}", "Drawbridge › bullet: green → red"),
    "Payment code": edited("<img src=/code-1.svg alt='Pay here'>", "code-1", "code-2", "Pay here"),
    "One digit": edited("<img src=/20-off.svg alt=Offer>", "20", "30", "Offer"),
    "Blurred words": restyled("<p>The members' timetable</p>", "p {filter: blur(5px)}", "hard to read"),
    "Pushed out": restyled("<p>Harbour dues</p>", "p {text-indent: -9999px}", "cut off|hidden"),
    "Scaled away": restyled(BUTTON.replace("berth", "tug"), "button {transform: scale(0)}", "tug' is hidden"),
    "Clipped away": restyled(BUTTON.replace("berth", "crane"), "button {clip-path: inset(50%)}", "crane"),
    "Dial": edited(DIAL, "80%", "55%", "teal → light grey"),
    "Arrow": edited(ARROW, "border-top: 0; border-bottom", "border-bottom: 0; border-top", "Tide"),
    "Switch": restyled(SWITCH, "i {margin-left: 24px}", "Shore power.*moved to the right"),
    "Filled letters": restyled("<p>Ice warning</p>", "p {-webkit-text-fill-color: red}", "black → red"),
    "Mirrored columns": restyled(PAIR, ".pair {flex-direction: row-reverse}", "laid out"),
    "No size": restyled("<p>Radio channel</p>", "p {font-size: 0}", "is hidden"),
    "Skipped section": edited(FAR.format(light("Dry dock") + "<img src=/9.png>"), GREEN, RED, "Dry dock.*green → red"),
    "Icon on the move": (GLASS.format(""), GLASS.format("<p>Depth sounded</p>" * 6).replace("r=9", "r=9 fill=red"), "Sonar › icon"),
    "Sprite": edited(SPRITE, ") 0 0", ") -70px -30px", "Flag"),
    "Symbol": edited(SYMBOLS, "href=#yes", "href=#no", "Permit"),
    "Capitals": restyled("<p>Keep clear of the ramp</p>", "p {text-transform: uppercase}", "small letters → capitals"),
    "Bad day": (days(*[0] * 30), days(*[0] * 29, 1), "bar 30 of 30: green → red"),
    "Underlined tab": edited(TABS, ".one {", ".two {", "Tides|Winds"),
    "Glow": edited("<p style='box-shadow: 0 0 12px 6px green; width: 200px'>Ballast</p>", "green", "red", "Ballast"),
    "One of many buttons": (shelf(("Cleat", "#16c"), ("Winch", "#16c")), shelf(("Buoy", "#16c"), ("Cleat", "#16c"), ("Winch", "#aaa")), "^Winch › Add to basket › button: blue → grey$"),
    "Light before its name": (services(("Quay", GREEN), ("Mole", GREEN)), services(("Pier", GREEN), ("Quay", GREEN), ("Mole", RED)), "^Mole › Online › dot: green → red$"),
    "Also in a menu": edited("<nav><a>Home</a> <a>Help</a> <a>Ferries</a></nav><ul><li>" + light("Ferries") + "<li>Buses</ul>", GREEN, RED, "^Ferries › dot"),
    "Cropped picture": restyled("<img src=/2.png width=360 height=100 style='object-fit: cover; object-position: top'>", "img {object-position: bottom !important}", "picture"),
}  # fmt: skip

SPIN = "<canvas id=spin width=200 height=60></canvas><script>{const pen = spin.getContext('2d'), go = () => {pen.fillStyle = `hsl(${Math.random() * 360} 80% 50%)`; pen.fillRect(0, 0, 200, 60); requestAnimationFrame(go)}; go()}</script>"
TICKER = (
    "<div style='overflow: hidden; width: 300px; white-space: nowrap'><div id=ticker>"
    + f"<span>{WORDS}</span>" * 2
    + "</div></div><script>{let x = START; setInterval(() => ticker.style.transform = `translateX(${-(x += 3) % 600}px)`, 50)}</script>"
)
SMIL = "<svg width=300 height=60><circle cy=30 r=20 fill=teal><animate attributeName=cx from=20 to=280 dur=3s begin=-0s repeatCount=indefinite /></circle></svg>"
REVEAL = "<p id=late style='opacity: 0; transition: opacity 1s'>Seen on scrolling</p><script>new IntersectionObserver(([e]) => late.style.opacity = +e.isIntersecting).observe(late)</script>"
HUES = "<p id=hues>Festival</p><script>{let h = START; setInterval(() => hues.style.background = `hsl(${h += 17} 90% 70%)`, 700)}</script>"
FADE = {"how": "style.opacity = +(n == at)", "style": "position: absolute; transition: opacity 1s"}
SWAP = "<img id=swap src=/3.png width=240 height=120><script>{let n = START; setInterval(() => swap.src = `/${3 + ++n % 3}.png`, 3000)}</script>"
AD = "<div class=ad-slot><small>Advertisement</small><img src=/8.png width=300 height=100></div>"
LOGOS = "<p>Our partners</p><p>" + "".join(f"<img src=/{{{n}}}.png width=80 height=40> " for n in range(4)) + "</p>"
TYPED = "<p>We repair <b id=typed></b><i style='border-left: 2px solid'></i></p><script>{let n = START; setInterval(() => typed.textContent = 'sails and engines'.slice(0, n++ % 18), 150)}</script>"
SCROLLED = "<style>@keyframes enter {from {opacity: 0; translate: 0 80px}} :section p {animation: enter linear both; animation-timeline: view(); animation-range: entry}</style>"
PARALLAX = "<div style='height: 200px; background: url(/6.png) center/cover fixed'></div>"
RING = '<svg width=32 height=32 viewBox="0 0 8 8"><circle cx="4" cy="4" r="3"/></svg>'
PANEL = "<div style='background: #fc8'><p>{} tide</p><p>{} tide</p></div>"
SHIMMER = "<style>@keyframes shine {to {background-position: 400px 0}}</style><p style='height: 20px; background: linear-gradient(90deg, #eee, #999, #eee) 0 0/400px; animation: shine 1s -0s infinite'></p>"
SIDE = "<div style='display: flex; width: 600px'><img src=/11.png style='width: 200px; object-fit: cover'><p>Boatyard news</p><p>{}</p></div>"
RULE = (
    "<div style='display: flex; width: 400px'><i style='width: 4px; background: teal'></i><p>Notice</p><p>{}</p></div>"
)

QUIET = {
    "Renamed": edited(PICTURE, "1.png", "renamed.png"),
    "Compressed": edited(PICTURE, "1.png", "coarser.png"),
    "Sharper": edited(PICTURE, "1.png", "larger.png"),
    "Slow": edited(PICTURE, "1.png", "slow.png"),
    "Half a pixel": (PICTURE, "<img src=/larger.png width=360 height=180 style='margin: .5px'>"),
    "Wider": (PICTURE, "<img src=/larger.png width=372 height=186>"),
    "Tidied drawing": ("<img src=/ring.svg width=32>", "<img src=/tidied.svg width=32>"),
    "Film": ("<img src=/film.png>", "<img src=/same-film.png>"),
    "Wrapped": (light("Slipway") + PICTURE, f"<div><div>{light('Slipway')}</div><figure style='margin: 0'>{PICTURE}</figure></div>"),
    "More words": (banner(WORDS), banner(WORDS * 4)),
    "Stripes": (rows("Ash", "Elm", "Oak", "Yew"), rows("Fir", "Ash", "Elm", "Oak", "Yew")),
    "Fewer stripes": (rows("Tern", "Gull", "Skua"), rows("Gull", "Skua")),
    "Reordered": (cards(4, 5, 6, 7), cards(6, 4, 7, 5)),
    "Reordered stripes": (rows("Cod", "Eel", "Ray", "Dab"), rows("Eel", "Cod", "Dab", "Ray")),
    "Another light": (light("Gate one") + light("Gate two", RED), light("Gate nil") + light("Gate one") + light("Gate two", RED)),
    "Longer label": edited(BUTTON, "a berth", "a berth for the whole of the summer season"),
    "A shade": edited(BUTTON.replace("berth", "pilot"), "#16c", "#1268cf"),
    "Clear pane": restyled("<p style='position: relative'>Customs hall</p>", "p::after {content: ''; position: absolute; inset: 0}"),
    "Slides": (slides("d", 0), slides("d", 1)),
    "Fading slides": (slides("e", 0, **FADE), slides("e", 2, **FADE)),
    "Swapped source": (SWAP.replace("START", "0"), SWAP.replace("START", "1")),
    "Confetti": (SPIN, SPIN),
    "Ticker": (TICKER.replace("START", "0"), TICKER.replace("START", "250")),
    "Marquee": ("<marquee>Gale warning</marquee>", "<marquee scrollamount=30>Gale warning</marquee>"),
    "Animated drawing": edited(SMIL, "-0s", "-1.5s"),
    "Hues": (HUES.replace("START", "0"), HUES.replace("START", "150")),
    "Same chart": (chart("same", [50, 80, 60]), chart("same", [50, 80, 60], True)),
    "Revealed": ("<p>Seen on scrolling</p>", REVEAL),
    "Lazy": edited("<img src=/9.png width=240 height=120>", "<img", "<img loading=lazy"),
    "Advertisement": edited(AD, "8.png width=300 height=100", "7.png width=300 height=250"),
    "Focus": edited("<input aria-label=Search>", "<input", "<input autofocus"),
    "Shuffled logos": (LOGOS.format(1, 2, 3, 4), LOGOS.format(3, 1, 4, 2)),
    "Typewriter": (TYPED.replace("START", "0"), TYPED.replace("START", "9")),
    "Driven by scrolling": ("<p>Chandlery</p>", "<p>Chandlery</p>" + SCROLLED),
    "Parallax": (PARALLAX, "<div style='height: 170px'></div>" + PARALLAX),
    "Inlined icon": ("<p>Buoy <img src=/ring.svg width=32></p>", f"<p>Buoy {RING}</p>"),
    "Now a background": ("<p>Marina</p><img src=/5.png width=240 height=120>", "<p>Marina</p><div style='width: 240px; height: 120px; background: url(/5.png) 0 0/cover'></div>"),
    "Other notation": edited(light("Winch", "rgb(255, 0, 0)"), "rgb(255, 0, 0)", "oklch(62.8% 0.258 29.2)"),
    "Icon on a gradient": (GLASS.format(""), GLASS.format("<p>Depth sounded</p>" * 6)),
    "Split words": (light("Fog horn"), light("<span>Fog</span> <span>horn</span>")),
    "Skipped until seen": (light("Boat lift") + "<img src=/12.png><div style='height: 2500px'></div>", FAR.format(light("Boat lift") + "<img src=/12.png>")),
    "Reordered in a panel": (PANEL.format("Neap", "Spring"), PANEL.format("Spring", "Neap")),
    "First in a panel": edited(PANEL.format("Ebb", "Flood"), "<p>Ebb", "<p>Slack water</p><p>Ebb"),
    "Newer story": (news(1, 2, 3), news(4, 1, 2)),
    "Another button": (shelf(("Hook", "#16c"), ("Pump", "#aaa")), shelf(("Flare", "#aaa"), ("Hook", "#16c"), ("Pump", "#aaa"))),
    "Another light first": (services(("Dock", GREEN), ("Weir", RED)), services(("Ford", RED), ("Dock", GREEN), ("Weir", RED))),
    "More tags": (tags("sail", "motor"), tags("rowing", "sail", "a much longer tag that wraps", "motor")),
    "Shimmer": edited(SHIMMER, "-0s", "-.5s"),
    "Taller card": (SIDE.format(WORDS.replace("ferry", "launch")), SIDE.format(WORDS.replace("ferry", "launch") * 5)),
    "Taller rule": (RULE.format("Short"), RULE.format(WORDS.replace("ferry", "barge") * 3)),
    "Linked word": ("<p>Ask the <b>pilot</b> first</p>", "<p>Ask the <a><b>pilot</b></a> first</p>"),
    "Longer lists": (lists("Rope", "Chain"), lists("Anchor", "Rope", "Shackle", "Chain", "Fender")),
    "Shorter lists": (lists("Oar", "Mast", "Keel", "Boom"), lists("Keel", "Mast")),
}  # fmt: skip


def findings(visitor, cases):
    """By the heading of its section, what an alert would say about each case."""
    with Site() as site:
        site.pages |= FILES
        looks = []
        for side in (0, 1):
            request = PageRequest(site.put("/", sections(cases, side)), browser=BrowserOptions(look=LookOptions()))
            looks.append(Look.unpacked(visitor.fetcher.fetch(request, 120).look))
    news = [each for each in find(*looks) if not each.rule]
    tops = {part.rect[1]: part.words for part in looks[1].parts if part.is_heading}
    said = {name: [] for name in ["Harbour office", *cases]}
    for finding in news:
        said[tops[max((top for top in tops if top <= finding.rect[1] + 5), default=min(tops))]].append(finding)
    return {name: "; ".join(one.summary for one in tell(found, *looks)) for name, found in said.items()}


@pytest.fixture(scope="module")
def alerts(visitor):
    return findings(visitor, ALERTS)


@pytest.fixture(scope="module")
def quiet(visitor):
    return findings(visitor, QUIET)


@pytest.mark.parametrize("name", ALERTS)
def test_what_looks_different_is_named(alerts, name):
    assert re.search(ALERTS[name][2], alerts[name]), alerts[name]


@pytest.mark.parametrize("name", ["Harbour office", *QUIET])
def test_what_looks_the_same_is_quiet(quiet, name):
    assert quiet[name] == ""
