"""How a page or a picture looks: the form, and the two pictures of a change."""

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, new_job, press, settle, start_watching, tab, visit
from tests.support.pictures import board, saved
from tests.support.site import Reply


def status_page(payments="#2a3", search="#2a3", notice="All of our services are listed here."):
    def service(name, colour):
        dot = f'<span style="display:inline-block;width:18px;height:18px;border-radius:50%;background:{colour}"></span>'
        return f'<section style="margin-bottom:1200px"><h2>{name}</h2><p>{dot} {name} service</p></section>'

    viewport = '<meta name="viewport" content="width=device-width">'
    return pages.html("Status", f"{viewport}<p>{notice}</p>{service('Payments', payments)}{service('Search', search)}")


def picture(format="PNG", **changes):
    return Reply(saved(board(**changes), format), headers={"Content-Type": "image/png"})


def open_alert(page, server, job):
    visit(page, f"/jobs/{job}/{server.watch('history', job_id=job)['events'][0]['id']}")
    viewer = page.get_by_role("region", name="How it looks")
    expect(viewer.get_by_role("img")).to_have_count(2)
    return viewer


def expect_in_sight(viewer, number):
    for side in ("Before", "After"):
        mark = viewer.get_by_role("group", name=side).locator(".mark.current")
        expect(mark).to_have_text(str(number))
        expect(mark).to_be_in_viewport(ratio=0.9)


def test_from_the_form_to_the_boxes_by_keyboard(page, server, site):
    preview = new_job(page, site.put("/page", status_page()))
    expect(page.get_by_label("Screen")).to_be_hidden()
    page.get_by_label("How it looks").check()
    page.get_by_label("Screen").select_option("Phone")
    expect(preview.get_by_role("img", name="How the page looks")).to_have_js_property("naturalWidth", 390)
    job = start_watching(page, server)
    assert (job["visual"], job["visual_width"]) == (True, "phone")
    expect(page.get_by_role("region", name="Details")).to_contain_text("how it looks on a phone")
    site.put("/page", status_page("#d22", "#22d"))
    server.check(job["id"])

    viewer = open_alert(page, server, job["id"])

    expect(page.locator(".diff")).to_have_count(0)
    expect(viewer.get_by_role("status")).to_contain_text("green → red")
    viewer.get_by_role("button", name="Next part").focus()
    page.keyboard.press("Enter")
    expect(viewer.get_by_role("status")).to_contain_text("2 of 2: Search")
    expect_in_sight(viewer, 2)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    settle(page)
    [place] = server.watch("get", job_id=job["id"])["jobs"][0]["dismissed"]
    assert "Search" in place["description"]
    expect(viewer.get_by_role("button", name="Not a change here")).to_be_focused()

    visit(page, f"/jobs/{job['id']}/edit")
    page.get_by_label("How it looks").uncheck()
    press(page, "Save changes")
    assert not {"visual", "visual_width"} & server.watch("get", job_id=job["id"])["jobs"][0].keys()


def test_the_slider_on_a_phone(browser, server, site):
    job = pages.watched(server, site, picture(), picture("JPEG", light="red", price="$189.00"))
    with tab(browser, server.url, server.key, **PHONE) as page:
        viewer = open_alert(page, server, job)
        viewer.get_by_role("button", name="Next part").tap()
        expect_in_sight(viewer, 2)

        viewer.get_by_role("radio", name="Slider").tap()
        before, after = (viewer.get_by_role("group", name=side) for side in ("Before", "After"))
        assert before.bounding_box() == after.bounding_box()
        side_at_middle = """frame => {
            const {x, y, width, height} = frame.getBoundingClientRect();
            return document.elementFromPoint(x + width / 2, y + height / 2).closest(".window").ariaLabel;
        }"""
        for key, side in (("End", "Before"), ("Home", "After")):
            viewer.get_by_role("slider").press(key)
            assert after.evaluate(side_at_middle) == side
        after.evaluate("frame => frame.scrollTo(90, 0)")
        expect(before).to_have_js_property("scrollLeft", 90)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_picture_is_shown_in_the_preview_content_and_compare(page, server, site):
    expect(new_job(page, site.put("/page", picture()))).to_contain_text("compared by how it looks")
    job = start_watching(page, server)["id"]
    site.put("/page", picture(light="red"))
    server.check(job)

    visit(page, f"/jobs/{job}/content")
    expect(page.get_by_role("img", name="The picture")).to_have_js_property("naturalWidth", 480)
    visit(page, f"/jobs/{job}/compare")
    expect(page.get_by_role("region", name="How it looks").get_by_role("img")).to_have_count(2)
    expect(page.locator("#view")).not_to_contain_text("SHA-256")


def test_the_parts_are_named_although_the_pictures_cannot_be_had(page, server, site):
    job = pages.watched(server, site, picture(), picture(light="red"))
    is_down = True
    page.route(
        "**/v1/watch",
        lambda route: route.abort() if is_down and '"pictures"' in route.request.post_data else route.continue_(),
    )
    visit(page, f"/jobs/{job}")
    viewer = page.get_by_role("region", name="How it looks")
    expect(viewer).to_contain_text("green → red")

    is_down = False
    press(viewer, "Try again")

    expect(viewer.get_by_role("img")).to_have_count(2)
