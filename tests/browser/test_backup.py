import random

from playwright.sync_api import expect

from pagewatch.backup.parts import read_parts
from tests.browser import pages
from tests.browser.driver import press, settle, visit
from tests.support.backups import backed_up
from tests.support.world import World


def downloaded(page, path):
    page.get_by_role("link", name="Backup").click()
    with page.expect_download() as download:
        press(page, "Download a backup")
    download.value.save_as(path)
    return path


def choose(page, path):
    page.get_by_label("Backup file").set_input_files(path)
    settle(page)


def test_a_backup_of_several_parts_brings_back_a_deleted_page(page, server, site, tmp_path):
    large = f"<h1>Terms</h1><p>Open daily.</p><!-- {random.Random(1).randbytes(2_000_000).hex()} -->"
    job = pages.watched(server, site, large, large.replace("daily", "on Mondays"), name="Terms")
    history = server.watch("history", job_id=job)["events"]
    file = downloaded(page, tmp_path / "all.backup")
    expect(page.get_by_text("1 page, 1 event, 2 versions")).to_be_visible()
    with file.open("rb") as opened:
        parts = [part.packed for part in read_parts(opened)]
    assert len(parts) > 2
    server.watch("delete", job_id=job)

    whole = b"".join(parts)
    flipped = whole[:-5000] + bytes([whole[-5000] ^ 1]) + whole[-4999:]
    for number, damaged in enumerate([flipped, whole[:-1], b"".join(parts[:-1]), b"".join(parts[1:]), b"jobs: []"]):
        (tmp_path / str(number)).write_bytes(damaged)
        choose(page, tmp_path / str(number))
        expect(page.get_by_role("alert")).to_contain_text("Nothing was written")
        expect(page.get_by_role("button", name="Restore")).to_have_count(0)

    choose(page, file)
    press(page, "Restore")
    expect(page.get_by_text("Restored 1 page")).to_be_visible()
    assert server.watch("history", job_id=job)["events"] == history


def test_a_page_that_is_here_is_replaced_only_after_a_question(page, server, site, tmp_path):
    other = World(tmp_path / "other")
    job = pages.watched(server, site, pages.terms(), name="Terms")
    assert other.create(url=f"{site.url}/page", name="Terms") == job
    other.ask("update", job_id=job, name="Conditions")
    other.ask("pause", job_id=job)
    (tmp_path / "all.backup").write_bytes(backed_up(other))
    visit(page, "/backup")
    choose(page, tmp_path / "all.backup")

    press(page, "Restore")
    expect(page.get_by_role("listitem")).to_have_text("Conditions")
    assert server.watch("get", job_id=job)["jobs"][0]["name"] == "Terms"
    press(page, "Replace with the backup’s…")
    press(page.get_by_role("dialog", name="Replace 1 page?"), "Replace")

    expect(page.get_by_text("Restored 1 page")).to_be_visible()
    assert server.watch("get", job_id=job)["jobs"][0]["name"] == "Conditions"


def test_the_screen_has_an_admins_links_when_it_is_the_first_one_opened(page):
    visit(page, "/backup")
    expect(page.get_by_role("link", name="Team")).to_be_visible()
