"""A picture that is watched at its own address is compared by how it looks."""

import io
from base64 import b64decode

import pytest
from PIL import Image, ImageDraw

from pagewatch.domain.document import Document
from pagewatch.domain.time import DAY, SECOND
from pagewatch.reading import read
from tests.support.pictures import board, saved
from tests.support.world import HOOK, URL


def file(picture, format="PNG", **options):
    body = picture if isinstance(picture, bytes) else saved(picture, format, **options)
    return Document(URL, body, "application/octet-stream")


def change(world, old, new, **settings):
    return world.check(world.create(old, **settings), new)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return file(board().rotate(90, expand=True), "JPEG", quality=90, exif=exif)


SAME = {
    "JPEG": lambda: file(board(), "JPEG", quality=50),
    "WebP": lambda: file(board(), "WEBP", quality=60),
    "AVIF": lambda: file(board(), "AVIF", speed=10),
    "a palette": lambda: file(board(), "GIF"),
    "CMYK": lambda: file(board().convert("CMYK"), "TIFF"),
    "half the size": lambda: file(board().resize((240, 160)), "JPEG", quality=85),
    "stored on its side": turned,
}


@pytest.mark.parametrize("again", SAME)
def test_encoding_it_again_is_quiet(world, again):
    report = change(world, file(board()), SAME[again]())
    assert (report["type"], report["rules"]) == ("watch.suppressed", ["re-encoding"])
    assert "looks the same" in report["diff_summary"]


def test_a_light_that_turns_red_is_named_and_shown_before_and_after(world):
    job = world.create(file(board()), notification=HOOK)
    assert "warning" not in world.job(job)

    event = world.check(job, file(board(light="#dd2222"), "JPEG", quality=70))

    assert event["diff_summary"] == "The top left of the picture: green → red"
    assert "SHA-256" not in event["diff"]["text"]
    [box] = (part["box"] for part in event["visual"])
    assert box["x"] <= 30 and box["x"] + box["width"] >= 50 and box["width"] < 60
    pictures = world.ask("pictures", job_id=job, event_id=event["id"])["pictures"]
    assert [pictures[side]["content_type"] for side in ("before", "after")] == ["image/png", "image/jpeg"]
    assert b64decode(pictures["before"]["body_base64"]) == saved(board())
    assert (pictures["after"]["width"], pictures["after"]["height"]) == (480, 320)
    compared = world.ask("compare", job_id=job, before=pictures["before"]["version"])["comparison"]
    assert compared["visual"] == event["visual"]


@pytest.mark.parametrize(
    ("new", "summary"),
    [
        (lambda: board(price="$189.00"), "The middle of the picture looks different"),
        (lambda: board(shade=40), "The picture looks different"),
        (lambda: board().crop((0, 0, 480, 200)), "The picture's size: 480 × 320 pixels → 480 × 200 pixels"),
        (lambda: board().resize((3, 2)), "The picture's size: 480 × 320 pixels → 3 × 2 pixels"),
    ],
)
def test_a_change_alerts_through_the_noise_of_encoding(world, new, summary):
    event = change(world, file(board(), "JPEG", quality=75), file(new(), "WEBP", quality=75))
    assert (event["changed"], event["diff_summary"]) == (True, summary)


def test_slight_changes_add_up_and_the_first_picture_outlasts_the_sweep(world):
    job = world.create(file(board()), retention_days=1)
    quiet = world.check(job, file(board(shade=9)))
    [kept] = world.ask("history", job_id=job, types=["watch.suppressed"])["events"]
    assert not quiet["changed"]
    assert world.ask("pictures", job_id=job, event_id=kept["id"])["pictures"]["after"]["version"] != kept["before"]
    for _ in range(3):
        world.tick(DAY / SECOND)

    event = world.check(job, file(board(shade=18)))

    assert event["changed"] and "note" not in event


def test_a_later_frame_counts_and_merged_frames_do_not(world):
    def loop(*lights, duration):
        first, *rest = (board(light).resize((240, 160)) for light in lights)
        return file(first, "PNG", save_all=True, append_images=rest, duration=duration)

    job = world.create(loop("green", "green", "blue", duration=100))
    assert not world.check(job, loop("green", "blue", duration=[400, 200]))["changed"]
    assert world.check(job, loop("green", "red", duration=[400, 200]))["changed"]


def test_white_on_nothing_and_sixteen_bits_are_seen(world):
    def logo(width):
        picture = Image.new("RGBA", (100, 60))
        ImageDraw.Draw(picture).rectangle((10, 10, width, 40), fill="white")
        return file(picture)

    job = world.create(logo(40))
    assert world.check(job, logo(80))["changed"]
    world.check(job, file(Image.new("I;16", (100, 60), 20_000)))
    assert world.check(job, file(Image.new("I;16", (100, 60), 50_000)))["changed"]


def test_a_cameras_clock_can_be_dismissed_and_the_rest_still_alerts(world):
    job = world.create(file(board()))
    event = world.check(job, file(board(clock="10:52")))

    [place] = world.ask("dismiss", job_id=job, event_id=event["id"])["dismissal"]["places"]

    assert place["description"] == "An area at the bottom right of the picture"
    assert world.check(job, file(board(clock="11:07")))["rules"] == ["dismissed"]
    event = world.check(job, file(board(clock="11:30", light="red")))
    assert event["diff_summary"] == "The top left of the picture: green → red"
    event = world.check(job, file(board(shade=60)))
    assert world.ask("dismiss", job_id=job, event_id=event["id"])["dismissal"]["places"] == []


def test_a_picture_that_is_cut_short_fails_the_check_and_keeps_the_baseline(world):
    job = world.create(file(board()))
    world.show(file(saved(board(), "JPEG")[:3000]))
    assert world.scheduled_check(job) == "error"
    assert world.job(job)["error_code"] == "invalid_document"
    assert not world.check(job, file(board()))["changed"]


def test_a_picture_that_cannot_be_compared_alerts_by_its_hash(world):
    job = world.create(file(saved(board())[:200]))
    assert "cannot be decoded" in world.check(job, file(board()))["note"]
    assert "too large" in world.check(job, file(Image.new("1", (8000, 6000))))["note"]


def test_a_file_that_browsers_cannot_show_is_given_as_a_jpeg(world):
    job = world.create(file(board(), "TIFF"))
    event = world.check(job, file(board("red"), "BMP"))
    after = world.ask("pictures", job_id=job, event_id=event["id"])["pictures"]["after"]
    assert Image.open(io.BytesIO(b64decode(after["body_base64"]))).format == "JPEG"


def test_with_the_rule_off_any_new_file_alerts(world):
    assert change(world, file(board()), file(board(), "WEBP"), rules_off=["re-encoding"])["changed"]


def test_a_job_from_an_earlier_release_alerts_no_one_and_loses_its_warning(world, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("pagewatch.check.shortcuts.RULES_VERSION", read.RULES_VERSION - 1)
        earlier.setattr("pagewatch.check.job_warnings.picture_type", lambda _: None)
        jobs = [world.create(file(board()), name=name, notification=HOOK) for name in ("Same", "Saved again")]
    assert "hash" in world.job(jobs[0])["warning"]

    reports = [world.check(jobs[0]), world.check(jobs[1], file(board(), "JPEG"))]

    world.tick()
    assert [report["changed"] for report in reports] == [False, False] and not world.received()
    assert not any("warning" in world.job(job) for job in jobs)
