"""A dismissed place is found again as its page changes, and is never taken for the news around it."""

import pytest

from tests.integration.check.test_dismiss import TIPS, alerts, classes, page, stories, taught

TAGS = ["brakes", "chains", "gears", "lamps", "pumps", "saddles", "tyres", "wheels"]
DAYS = ["Monday, 3 March 2031", "Tuesday, 4 March 2031", "Tuesday, 1 April 2031", "Friday, 2 January 2032"]


def cloud(first, tag="div"):
    links = (f"<{tag} class=size{len(name)}{name[0]}><a href=/t/{name}>{name}</a></{tag}>" for name in TAGS[first:][:4])
    return f"<div class=cloud>{''.join(links)}</div>"


def cards(first):
    card = "<article><h3><a href=/s/{0}>All about {0}</a></h3><p>{1}</p></article>"
    return f"<section>{''.join(card.format(TAGS[n], TIPS[n % 4]) for n in (first, first + 1))}</section>"


def queues(*lengths):
    return "".join(f"<p>{TAGS[at]} are mended here</p><p>In the queue: {n}</p>" for at, n in enumerate(lengths))


def banner(words, name="bar"):
    return f"<div class={name}><p>{words}</p></div>"


def tip(n, markup="p"):
    return f"<{markup}>{TIPS[n]}</{markup.split()[0]}>"


# Each case has the two versions whose difference is dismissed, and then the versions that follow.
STILL_QUIET = {
    "a date in words": [page(f"<p>Swept on {day}</p>") for day in DAYS],
    "a date in German": [
        page(f"<p>Gefegt: {day} 2031</p>") for day in ("Montag, 3. März", "Dienstag, 4. März", "Mittwoch, 2. April")
    ],
    "a date with its weekday after it": [
        page(f"<p>掃除した日：2031年{day}</p>") for day in ("3月3日（月）", "3月4日（火）", "4月2日（水）")
    ],
    "a banner that is marked as an alert": [
        page(part) for part in ("", banner(TIPS[0], "alert"), banner(TIPS[2], "alert"), "")
    ],
    "a date with no label": [page(f"<p>{day}</p>") for day in DAYS],
    "a number that gains a sign or a thousand": [page(f"<p>Balance of trips: {n}</p>") for n in (3, 4, -2, "1 204")],
    "a number that is shortened": [page(f"<p>Trips so far: {n}</p>") for n in (980, 990, "1.2K", "3M")],
    "a value under a heading that changes too": [
        page(f"<h2>Week {n}</h2><p>In the queue: {7 * n}</p>") for n in range(1, 5)
    ],
    "a cell under a heading that changes too": [
        page(f"<p>Brakes come first.</p><h2>Week {n}</h2>{classes(n)}") for n in range(1, 5)
    ],
    "one of two values under headings that change too": [
        page(f"<h2>Road, week {n}</h2><p>In the queue: {7 * n}</p><h2>Cargo</h2><p>In the queue: 1</p>")
        for n in range(1, 5)
    ],
    "one of two values under one heading": [page(queues(n, 1)) for n in range(1, 5)],
    "a value that every item has": [page(queues(1, 1, 1, 1)), page(queues(2, 2, 2, 1)), page(queues(2, 2, 2, 5))],
    "a cloud of tags": [page(cloud(n)) for n in range(4)],
    "a cloud of tags in paragraphs": [page(cloud(n, "p")) for n in range(4)],
    "cards that share words": [page(cards(n)) for n in (0, 2, 4, 5)],
    "a banner that returns with other words": [page(part) for part in ("", banner(TIPS[0]), "", banner(TIPS[2]))],
    "a banner whose words differ": [page(part) for part in ("", banner(TIPS[0]), banner(TIPS[2]), "")],
    "a line beside another that changes": [page(tip(n) + f"<p>Bell number {TAGS[n]} rings</p>") for n in range(4)],
    "a saying that changes and moves": [
        *(page(tip(n, "blockquote")) for n in (0, 2)),
        page("", below=tip(3, "blockquote")),
    ],
}


@pytest.mark.parametrize("case", STILL_QUIET)
def test_the_place_is_found_again(world, case):
    first, second, *later = STILL_QUIET[case]
    job, _ = taught(world, first, second)
    assert not any(alerts(world, job, *later))
    assert alerts(world, job, later[-1].replace("six", "five")) == [True]


def sessions(first="", second=""):
    return page(f"<h2>Monday</h2><p>Brakes for beginners</p>{first}<h2>Friday</h2><p>Gears for all</p>{second}")


def notes(*lines):
    return page("".join(f"<p class=note>{line}</p>" for line in lines))


CANCELLED, RECALL = "<p>Cancelled</p>", "We are recalling every red frame."
CALLED_OFF = "<p>This class will not take place, because its teacher is ill. We will write to all who have booked.</p>"
BOOK = "<p><a href=/book>Join the waiting list</a></p>"
# The last version of each case is the news.
STILL_NEWS = {
    "words in place of a date": [page(f"<p>Next class: {day}</p>") for day in (*DAYS[:2], "cancelled")],
    "words after a date": [page(f"<p>Next class: {day}</p>") for day in (*DAYS[:2], f"{DAYS[2]} (cancelled)")],
    "a word before a date": [
        page(f"<p>Class: {day}</p>")
        for day in ("Confirmed 3 March 2031", "Confirmed 4 April 2031", "Cancelled 4 April 2031")
    ],
    "a word that comes before a date": [
        page(f"<p>Class: {day}</p>") for day in ("3 March 2031", "4 April 2031", "Cancelled 4 April 2031")
    ],
    "a word in place of a weekday": [page(f"<p>Class: {day}</p>") for day in (*DAYS[:2], "Cancelled, 4 March 2031")],
    "another date in the line": [
        page(f"<p>Written on {one}, and valid until {other}</p>")
        for one, other in ((DAYS[0], DAYS[3]), (DAYS[1], DAYS[3]), (DAYS[1], DAYS[2]))
    ],
    "words in place of a number": [page(f"<p>Places left: {n}</p>") for n in (4, 3, "none")],
    "a unit after a number": [page(f"<p>The wait is {n}</p>") for n in ("4 days", "3 days", "3 weeks")],
    "another number in the line": [page(f"<p>Queue: {n}, mechanics: {m}</p>") for n, m in ((1, 2), (2, 2), (2, 0))],
    "words after a labelled value": [
        page(f"<p>Mood: {mood} | Shop: {shop}</p>")
        for mood, shop in (("calm", "busy"), ("wild", "busy"), ("wild", "moved"))
    ],
    "a value's like under the same heading": [page(queues(1, 1)), page(queues(2, 1)), page(queues(2, 2))],
    "a value's like once the value has gone": [
        *(page(f"<h2>Road</h2><p>In the queue: {n}</p><h2>Cargo</h2><p>In the queue: 1</p>") for n in (1, 2)),
        *(page(f"<h2>Cargo</h2><p>In the queue: {n}</p>") for n in (1, 5)),
    ],
    "a value's like under a numbered heading": [
        page(f"<h2>Stand 1</h2><p>In the queue: {n}</p><h2>Stand 2</h2><p>In the queue: {m}</p>")
        for n, m in ((1, 1), (2, 1), (2, 2))
    ],
    "a value's like that came later": [
        *(page(queues(n)) for n in (1, 2)),
        *(page(f"{queues(2)}<h2>Cargo</h2><p>In the queue: {n}</p>") for n in (1, 5)),
    ],
    "a state in a cell": [page(classes(n)) for n in ("many", "few", "Sold out")],
    "an amount in a cell": [page(classes(n)) for n in ("many", "few", "$5 each")],
    "a cell of a row with the same name": [
        page(classes(n, other=m).replace("Gears", "Brakes")) for n, m in ((4, 7), (3, 7), (3, 6))
    ],
    "a cell of a table that came later": [
        *(page(classes(n)) for n in (4, 3)),
        *(page(f"{classes(3)}<h2>Friday</h2>{classes(n)}") for n in (9, 8)),
    ],
    "an emptied cell": [page(classes(n)) for n in ("many", "few", "")],
    "a short line under another heading": [sessions(), sessions(CANCELLED), sessions(CANCELLED, CANCELLED)],
    "a short line that goes to another heading": [sessions(), sessions(CANCELLED), sessions("", CANCELLED)],
    "a long line under another heading": [sessions(), sessions(CALLED_OFF), sessions(CALLED_OFF, CALLED_OFF)],
    "a link under another heading": [sessions(), sessions(BOOK), sessions(BOOK, BOOK)],
    "a line with other figures": [page(f"<p>Lane {n} is shut.</p>" if n else "") for n in (0, 1, 0, 2)],
    "a line's like above it": [notes(TIPS[0]), notes(TIPS[2]), notes(RECALL, TIPS[2])],
    "a line's like that is then edited": [
        notes(TIPS[0]),
        notes(TIPS[2]),
        *(notes(one, TIPS[2]) for one in (TIPS[1], RECALL)),
    ],
    "a plain line's like that is then edited": [
        *(page(tip(n)) for n in (0, 2)),
        *(page(f"<p>{one}</p>{tip(2)}") for one in (TIPS[1], RECALL)),
    ],
    "a line's like once the line has gone": [
        *(page(tip(n, "p class=note"), below="<p class=note>Dogs are welcome.</p>") for n in (0, 2)),
        *(page("", below=f"<p class=note>{one}</p>") for one in ("Dogs are welcome.", RECALL)),
    ],
    "a warning in place of a line": [
        *(page(tip(n, "p class=tip")) for n in (0, 2)),
        page(f"<p role=alert class=warning>{RECALL}</p>"),
    ],
    "a heading in place of a line": [page(tip(0)), page(tip(2)), page(f"<h2>{RECALL}</h2>")],
    "a line that goes as another comes elsewhere": [page(tip(0)), page(tip(2)), page("", below=f"<p>{RECALL}</p>")],
    "another banner in a banner's place": [page(""), page(banner(TIPS[0])), page(banner(RECALL, "warning"))],
    "a second banner": [page(""), page(banner(TIPS[0])), page(banner(TIPS[0]), above=banner(RECALL))],
    "a state in a banner": [page(""), page(banner(TIPS[0])), page(banner("Sold out"))],
    "an alert in a banner": [page(""), page(banner(TIPS[0])), page(banner(f"<b role=alert>{RECALL}</b>"))],
    "a line under a list": [page(stories(0)), page(stories(1)), page(f"{stories(2)}<p>{RECALL}</p>")],
    "a sentence among tags": [
        page(cloud(0)),
        page(cloud(1)),
        page(cloud(1).replace("cloud>", f"cloud><p>{RECALL}</p>")),
    ],
    "a sentence in place of cards": [page(cards(0)), page(cards(2)), page(f"<section><p>{RECALL}</p></section>")],
    "an amount in a list": [page(stories(0)), page(stories(1)), page(stories(2).replace("Part 3", "Now $4"))],
    "a document in a list": [page(stories(0)), page(stories(1)), page(stories(2).replace("/s/4", "/recall.pdf"))],
    "a list's like": [page(stories(n), below=cloud(m)) for n, m in ((0, 0), (1, 0), (1, 1))],
    "a list's like with the same markup": [
        page(stories(n), below=stories(m).replace("From the blog", "Recalls")) for n, m in ((0, 7), (1, 7), (1, 8))
    ],
    "an item with no link in a list of links": [
        *(page(stories(n)) for n in (0, 1)),
        page(stories(2).replace("</ul>", f"<li>{RECALL}</ul>")),
    ],
    "a list's heading": [page(stories(0)), page(stories(1)), page(stories(2).replace("From the blog", "Recalls"))],
    "another list in a list's place": [
        *(page(stories(n)) for n in (0, 1)),
        page(stories(7, "recalls").replace("From the blog", "Recalls")),
    ],
    "a list's like once the list has gone": [
        *(page(stories(n)) for n in (0, 1)),
        *(page("", below=stories(n, "recalls").replace("From the blog", "Recalls")) for n in (7, 8)),
    ],
    "a line's like once a line with a rare tag has gone": [
        *(page(tip(n, "blockquote class=tip")) for n in (0, 2)),
        *(page("", below=f"<blockquote class=news>{one}</blockquote>") for one in ("All is well.", RECALL)),
    ],
    "a banner's class on a part that stays": [
        *(page(part) for part in ("", banner(TIPS[0]), "")),
        page("").replace("<p>Ring the bell.</p>", banner(RECALL)),
    ],
    "a new row in a dismissed column": [
        *(page(classes(n, other=n).replace("</table>", f"<tr><td>Lamps<td>$5<td>{n}<td>0</table>")) for n in (1, 2)),
        page(classes(3, other=3).replace("</table>", "<tr><td>Pumps<td>$5<td>3<td>0</table>")),
    ],
    "the removal of tags": [page(cloud(0)), page(cloud(1)), page("")],
}


@pytest.mark.parametrize("case", STILL_NEWS)
def test_news_in_or_beside_the_place_alerts(world, case):
    first, second, *later = STILL_NEWS[case]
    job, dismissal = taught(world, first, second)
    assert dismissal["places"]
    assert alerts(world, job, *later)[-1]
