"""Handled, with a note, and the search of changes."""

import json

import pytest

from pagewatch.domain.review import MAX_NOTE_LENGTH, MAX_NOTES
from pagewatch.domain.time import iso
from pagewatch.errors import BadRequest, Forbidden, NotFound, TooLarge
from pagewatch.service.dashboard.dashboard_actions import dashboard_action
from pagewatch.service.jobs import activity
from tests.integration.team.conftest import Member
from tests.support.watched_site import WatchedSite, page
from tests.support.world import pricing


def changes(world, *news, **settings):
    """A job, and the ids of its changes."""
    job, ids = world.create(pricing(39, "Opening hours"), **settings), []
    for text in news:
        world.now += 1000
        ids.append(world.check(job, pricing(39, text))["id"])
    return job, ids


def found(world, **filters):
    return [event["id"] for event in world.ask("activity", **filters)["events"]]


def inbox(world, **filters):
    return [event.id for event in dashboard_action(world.engine, "inbox", json.dumps(filters).encode()).events]


def test_every_key_sees_what_is_handled_and_the_notes(either):
    job, [first, second] = changes(either, "Closed in May", "Closed for good")
    editor, viewer, at = Member(either, "Bo", "editor"), Member(either, "Ana", "viewer"), iso(either.now)
    for _ in range(2):
        editor.ask("review", job_id=job, event_id=first, handled=True, note=" Sent to legal.\r\nNo risk. ")
    either.ask("review", job_id=job, event_id=first, note="Agreed")
    for action in ("history", "activity"):
        unreviewed, event = viewer.ask(action, job_id=job)["events"]
        notes = [(note["key"], note["text"]) for note in event["review"].pop("notes")]
        assert notes == [("Bo", "Sent to legal.\nNo risk."), ("local", "Agreed")]
        assert (event["review"], "review" in unreviewed) == (
            {"handled": True, "handled_by": "Bo", "handled_at": at},
            False,
        )
    assert (found(either, handled=False), found(either, handled=True)) == ([second], [first])
    assert inbox(either, handled=False) == inbox(either, handled=False, show="unread") == [second]
    assert found(either, query="LEGAL") == inbox(either, query="legal", show="unread") == [first]

    [event] = editor.ask("review", job_id=job, event_id=first, handled=False)["events"]
    assert (set(event["review"]), found(either, handled=False)) == ({"handled", "notes"}, [second, first])
    entries = either.ask("audit", key="Bo")["entries"]
    assert [entry["fields"] for entry in entries[:2]] == [["not handled"], ["handled", "note"]]


def test_a_note_is_removed_by_its_writer_or_an_admin(world):
    job, [event] = changes(world, "Closed in May")
    bo, cy, about = Member(world, "Bo", "editor"), Member(world, "Cy", "editor"), {"job_id": job, "event_id": event}
    bo.ask("review", note="One", **about)
    one, two = (note["id"] for note in bo.ask("review", note="Two", **about)["events"][0]["review"]["notes"])
    with pytest.raises(Forbidden):
        cy.ask("review", remove_note=one, **about)
    bo.ask("review", remove_note=one, **about)
    assert world.ask("review", remove_note=two, **about)["events"][0]["review"] == {"handled": False, "notes": []}
    with pytest.raises(NotFound):
        bo.ask("review", remove_note=one, **about)


def test_a_review_keeps_the_inline_change_and_has_limits(world):
    job = world.create()
    world.scheduled_check(job, pricing(49))
    about = {"job_id": job, "event_id": world.history(job)[0]["id"]}
    for number in range(MAX_NOTES):
        world.ask("review", handled=True, note=f"Note {number}", **about)
    for fields, error in [
        ({"note": "More"}, TooLarge),
        ({"note": "x" * (MAX_NOTE_LENGTH + 1)}, BadRequest),
        ({"note": " \n"}, BadRequest),
        ({"handled": True, "event_id": "evt_0000000009"}, NotFound),
    ]:
        with pytest.raises(error):
            world.ask("review", **about | fields)
    assert world.ask("check", job_id=job)["changes_since_last"][0]["id"] == about["event_id"]


@pytest.mark.parametrize(
    ("new", "hits", "misses"),
    [
        ("Kept under the Larkmoor bylaws.", ["bylaws", " BYLAW ", "bylaws, larkmoor", "opening"], ["laws", "Pro plan"]),
        ("A late fee is due", ['"late fee"', "“late\xa0fee”", '"late fee', "fee late"], ['"fee late"', "fee early"]),
        ("Die Straße zum Café", ["strasse", "cafe", "CAFE\u0301"], ["asse"]),
        ("The buyer’s non\u2011refundable de\xadposit", ["buyer's", "non-refundable", "deposit"], ["posit"]),
        ("Set <b>max</b>_size to 5*2 (C++)", ["max_size", "5*2", "c++"], ["5.2", "m.*"]),
        ("Now $149.50 in 2014", ["$149", "149.50", "2014"], ["49", "014"]),
        ("退款期限改为14天", ["期限", "14天"], ["价格"]),
        ("ご利用ガイド", ["ｶﾞｲﾄﾞ"], ["カイト"]),
        ('Read <a href="/rules-v2.pdf">the rules</a> first', ["rules-v2.pdf", '"the rules first"'], ["v3"]),
    ],
)
def test_a_search_finds_the_changed_lines_however_their_words_are_typed(world, new, hits, misses):
    _, ids = changes(world, new)
    assert {query: found(world, query=query) for query in hits + misses} == (
        dict.fromkeys(hits, ids) | {query: [] for query in misses}
    )


def test_a_search_finds_fields_the_end_of_a_long_change_and_a_site_s_pages(world):
    job = world.create(fields={"plan": "#plan"})
    event = world.check(job, pricing(49, "Winter sale"))
    assert (found(world, query="plan $49"), found(world, query="winter")) == ([event["id"]], [])

    job = world.create()
    lines = "".join(f"<p>Clause {number} of the terms says a good deal.</p>" for number in range(2500))
    event = world.check(job, f"{pricing(39)}{lines}<p>Zebra crossings</p>")
    [shown] = world.ask("activity", query="clause zebra")["events"]
    assert (shown["id"], shown["truncated"], "Zebra" in shown["diff"]["text"]) == (event["id"], True, False)

    site = WatchedSite(world, {"/": page("Home", ["/berths"]), "/berths": page("Berths are free")})
    site.pages["/berths"] = page("Berths need a permit")
    site.round()
    assert len(found(world, query="permit berths", job_id=site.id)) == 1
    assert found(world, query="permit", job_id=job) == []


def test_a_search_that_runs_out_of_time_says_how_far_it_came_and_goes_on(either, monkeypatch):
    _, ids = changes(either, "Needle here", "Hay", "More hay", "Straw", "Needle again")
    monkeypatch.setattr(activity, "SEARCH_SECONDS", 0)
    answer = either.ask("activity", query="needle")
    assert answer["searched_back_to"] == iso(either.now)
    seen = answer["events"]
    while "next_cursor" in answer:
        answer = either.ask("activity", query="needle", cursor=answer["next_cursor"])
        seen += answer["events"]
    assert ([event["id"] for event in seen], "searched_back_to" in answer) == ([ids[4], ids[1], ids[0]], False)


def test_an_empty_search_finds_all_and_one_with_no_word_is_refused(world):
    _, ids = changes(world, "Closed in May")
    assert found(world, query="") == found(world, query="  ") == ids
    with pytest.raises(BadRequest, match=r"^query"):
        found(world, query='" "')
