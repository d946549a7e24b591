import json

from playwright.sync_api import expect

from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job
from pagewatch.store.sqlite import Database, SqliteState
from tests.browser import pages
from tests.browser.driver import PHONE, press, tab, visit
from tests.support.server import serve
from tests.support.site import Reply


def store_jobs(data_dir, count):
    """None is due, so none is fetched."""
    database = Database(data_dir)
    jobs = []
    for n in range(count):
        settings = JobSettings(
            url=f"http://127.0.0.1/{n:05}", name=f"Shop {n}", tags=[f"area {n % 1000}"], cron="0 9 * * *"
        )
        state = {"paused": n % 2500 == 7, "last_change_at": None if n % 1000 else n}
        jobs.append(Job(job_id=f"job_{n}", settings=settings, secret="", created_at=0, anchor=0, **state))
    for start in range(0, count, 100):
        assert SqliteState(database).commit(jobs[start : start + 100])
    database.close()


def test_ten_thousand_jobs_are_paged_and_searched_by_the_server(browser, tmp_path):
    store_jobs(tmp_path, 10_000)
    with serve(tmp_path) as server, tab(browser, server.url, server.key) as page:
        page.get_by_role("link", name="Pages", exact=True).click()
        rows = page.locator("tbody tr")
        expect(rows).to_have_count(50)
        press(page, "Show more")
        expect(rows).to_have_count(100)
        expect(page.get_by_role("link", name="Shop 50", exact=True)).to_be_focused()

        page.keyboard.type("/SHOP 9999")
        expect(rows).to_have_count(1)
        page.get_by_role("link", name="area 999").click()
        expect(rows).to_have_count(10)
        page.get_by_role("radio", name="Paused").check()
        expect(page.get_by_text("No page matches")).to_be_visible()
        page.get_by_label("Tag", exact=True).fill("")
        expect(rows).to_have_count(4)

        rows.first.click()
        expect(page.get_by_role("heading", name="Shop 7")).to_be_visible()
        page.go_back()
        expect(rows).to_have_count(4)

        page.get_by_role("radio", name="All").check()
        page.get_by_label("Order").select_option("By last change")
        expect(rows).to_have_count(50)
        expect(rows.first).to_contain_text("Shop 9000")
        page.get_by_label("Select the pages shown").check()
        press(page, "Select all that match")
        expect(page.get_by_text("10,000 selected")).to_be_visible()


def test_a_short_page_with_a_cursor_is_not_taken_for_the_end(page, server, site):
    pages.watched(server, site, pages.terms(), name="Found late")

    def slow_search(route):
        request = route.request.post_data_json
        if request["cursor"]:
            route.continue_(post_data=request | {"cursor": None})
        else:
            route.fulfill(json={"jobs": [], "next_cursor": "later"})

    page.route("**/list_pages", slow_search)
    visit(page, "/jobs?search=late")
    expect(page.get_by_role("link", name="Found late")).to_be_visible()


def test_the_list_keeps_itself_fresh_without_moving_the_focus(page, server, site):
    job = pages.watched(server, site, pages.terms(), name="Terms")
    page.clock.install()
    visit(page, "/jobs")
    page.get_by_role("link", name="Terms").focus()
    server.watch("pause", job_id=job)

    page.clock.run_for(31_000)

    expect(page.get_by_role("row", name="Terms")).to_contain_text("Paused")
    expect(page.get_by_role("link", name="Terms")).to_be_focused()


def test_an_api_that_does_not_answer(page, server, site):
    pages.watched(server, site, pages.terms(), name="Terms")
    page.route("**/list_pages", lambda route: route.fulfill(status=502, json={"message": "Bad Gateway"}), times=1)
    visit(page, "/jobs")
    expect(page.get_by_text("could not answer (HTTP 502)")).to_be_visible()
    press(page, "Try again")
    expect(page.get_by_role("link", name="Terms")).to_be_visible()

    page.route("**/list_pages", lambda route: route.abort(), times=1)
    page.get_by_role("searchbox").fill("nothing")
    expect(page.get_by_role("alert")).to_contain_text("pagewatch did not answer")
    press(page, "Try again")
    press(page, "Clear the filters")
    expect(page.get_by_role("link", name="Terms")).to_be_visible()


def act_on_all(page, action):
    page.get_by_label("Select the pages shown").check()
    press(page.get_by_role("group", name="Selected pages"), action)
    return page.get_by_role("dialog")


def confirm(dialog, label):
    press(dialog, label)
    expect(dialog).to_have_count(0)


def test_many_pages_at_once(page, server, site):
    hook = site.put("/hook", "ok")
    other = pages.watched(server, site, pages.terms(), path="/other", notification=hook)
    urls = [site.put(f"/shop/{number:02}", pages.terms(number)) for number in range(55)]
    server.watch("create", urls=urls, interval_seconds=3600, tags=["shops", "old"])
    visit(page, "/jobs?tag=shops")

    def shops(name):
        return {json.dumps(job.get(name)) for job in server.watch("list", tag="shops")["jobs"]}

    page.get_by_label("Select the pages shown").check()
    press(page, "Select all that match")
    press(page, "Pause")
    confirm(page.get_by_role("dialog", name="Pause 55 pages"), "Pause")
    assert shops("status") == {'"paused"'}
    for job in server.watch("list", tag="shops")["jobs"][3:]:
        server.watch("delete", job_id=job["id"])
    visit(page, "/jobs?tag=shops")

    confirm(act_on_all(page, "Resume"), "Resume")
    dialog = act_on_all(page, "Tag")
    dialog.get_by_label("Add these tags").fill("eu, new")
    dialog.get_by_label("Remove these tags").fill("OLD")
    confirm(dialog, "Save")
    dialog = act_on_all(page, "Schedule")
    dialog.get_by_label("Check").select_option("On set days and times")
    confirm(dialog, "Save")
    dialog = act_on_all(page, "Destination")
    dialog.get_by_label("Saved destination").select_option(index=1)
    confirm(dialog, "Save")

    assert shops("status") == {'"active"'}
    assert shops("tags") == {'["shops", "eu", "new"]'}
    assert shops("cron") == {'"0 9 * * 1,2,3,4,5"'}
    assert shops("notification") == {json.dumps(server.watch("get", job_id=other)["jobs"][0]["notification"])}
    confirm(act_on_all(page, "Delete"), "Delete")
    assert [job["id"] for job in server.watch("list")["jobs"]] == [other]


def test_a_busy_server_is_asked_again_and_a_failure_is_named(page, server, site):
    jobs = [pages.watched(server, site, pages.terms(), path=f"/{name}", name=f"Shop {name}") for name in "abc"]
    visit(page, "/jobs")
    dialog = act_on_all(page, "Pause")
    server.watch("delete", job_id=jobs[1])
    statuses = [429, 503]
    page.route("**/v1/watch", lambda route: route.fulfill(status=statuses.pop()), times=2)

    press(dialog, "Pause")

    expect(dialog.get_by_role("alert")).to_contain_text("1 page could not be changed")
    expect(dialog.get_by_role("listitem")).to_contain_text(["Shop b"])
    assert [job["status"] for job in server.watch("list")["jobs"]] == ["paused", "paused"]


def test_filters_and_the_scroll_position_survive_opening_a_job(browser, tmp_path):
    store_jobs(tmp_path, 200)
    with serve(tmp_path) as server, tab(browser, server.url, server.key) as page:
        visit(page, "/jobs")
        page.get_by_role("searchbox").fill("shop 001")
        expect(page.get_by_role("link", name="Shop 0", exact=True)).to_be_hidden()
        press(page, "Show more")
        job = page.get_by_role("link", name="Shop 170", exact=True)
        for way_back in (page.go_back, page.locator("a.back").click):
            job.click()
            expect(page.get_by_role("heading", name="Shop 170")).to_be_visible()
            way_back()
            expect(job).to_be_in_viewport()
            expect(page.get_by_role("searchbox")).to_have_value("shop 001")


def test_pages_that_leave_the_list_leave_the_selection_and_a_deletion_names_the_rest(page, server, site):
    jobs = {name: pages.watched(server, site, Reply("", 404), path=f"/{name}", name=f"Shop {name}") for name in "abcd"}
    page.clock.install()
    visit(page, "/jobs?status=trouble")
    page.get_by_label("Select the pages shown").check()
    for name in "ac":
        site.put(f"/{name}", pages.terms())
        server.check(jobs[name])
    page.clock.run_for(31_000)
    expect(page.get_by_text("2 selected")).to_be_visible()

    press(page, "Delete")

    dialog = page.get_by_role("dialog", name="Delete 2 pages")
    expect(dialog.get_by_role("listitem")).to_contain_text(["Shop b", "Shop d"])
    confirm(dialog, "Delete")
    assert [job["name"] for job in server.watch("list")["jobs"]] == ["Shop a", "Shop c"]
    assert page.evaluate("document.activeElement.closest('#view') !== null")


def test_a_selected_page_further_down_is_spared_once_it_no_longer_matches(browser, tmp_path):
    store_jobs(tmp_path, 60)
    with serve(tmp_path) as server, tab(browser, server.url, server.key) as page:
        visit(page, "/jobs?status=active")
        page.get_by_label("Select the pages shown").check()
        press(page, "Select all that match")
        expect(page.get_by_text("59 selected, 9 of them further down")).to_be_visible()
        server.watch("pause", job_id="job_58")
        press(page, "Delete")
        dialog = page.get_by_role("dialog", name="Delete 58 pages")
        expect(dialog).to_contain_text("Shop 59")
        expect(dialog).not_to_contain_text("Shop 58")


def test_pause_is_a_few_keys_from_any_row_and_the_focus_comes_back(browser, tmp_path):
    store_jobs(tmp_path, 60)
    with serve(tmp_path) as server, tab(browser, server.url, server.key) as page:
        visit(page, "/jobs")
        page.get_by_label("Select the pages shown").focus()
        for key in ["Tab", "ArrowDown", "ArrowDown", "Space", *["Tab"] * 5, "Enter"]:
            page.keyboard.press(key)
        confirm(page.get_by_role("dialog", name="Pause 1 page"), "Pause")
        expect(page.get_by_role("row", name="Shop 2 ").first).to_contain_text("Paused")
        expect(page.get_by_label("Select Shop 2", exact=True)).to_be_focused()


def test_one_product_in_several_shops_is_compared_by_its_price(page, server, site):
    for shop, price in {"north": "129.00", "south": "89.50", "west": "1099.00"}.items():
        pages.watched(server, site, pages.product(price), path=f"/{shop}/kettle", schema="product")
    visit(page, "/jobs")
    expect(page.get_by_role("link", name="Gooseneck kettle")).to_have_count(3)
    page.get_by_label("Order").select_option("Lowest value first")
    expect(page.locator("td.value")).to_have_text(["$89.50", "$129", "$1,099"])
    expect(page.locator("td.page")).to_contain_text(["south", "north", "west"])


def test_long_addresses_keep_the_part_in_which_they_differ_on_the_narrowest_phone(browser, server, site):
    for area in ("north", "south"):
        for number in (1, 2):
            path = f"/{area}/planning-and-building/applications/weekly-lists/ward-{number}"
            pages.watched(server, site, "<p>No applications.</p>", "<p>One application.</p>", path=path)
    in_sight = """lines => lines.map(line => [...line.children]
        .filter(part => part.scrollWidth <= part.clientWidth).map(part => part.textContent).join("…"))"""
    with tab(browser, server.url, server.key, **PHONE | {"viewport": {"width": 320, "height": 640}}) as page:
        for path in ("/", "/jobs"):
            visit(page, path)
            expect(page.locator(".parts")).to_have_count(4)
            shown = sorted(page.locator(".parts").evaluate_all(in_sight))
            assert shown == ["north/…ward-1", "north/…ward-2", "south/…ward-1", "south/…ward-2"]
            assert page.evaluate("document.documentElement.scrollWidth") == 320
