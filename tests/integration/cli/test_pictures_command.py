"""A change in how something looks, in the commands' words and as saved pictures."""

import os

from PIL import Image

from tests.support.pictures import board, saved


def test_a_change_is_told_in_words_and_saved_with_its_boxes(anywhere, cli, site, folder):
    cli(f"add {site.put('/board.png', saved(board()))} --name Board")
    site.put("/board.png", saved(board(light="red")))

    told = cli("check Board").out

    assert "The top left of the picture: green → red" in told and "@@" not in told
    assert ("/#/jobs/job_" in told) == ("PAGEWATCH_URL" in os.environ)
    command = told.partition("To see it: pagewatch ")[2].splitlines()[0]
    answer = cli(f"{command} --to 'new folder' --json").json
    box, after = answer["visual"][0]["box"], Image.open(folder / answer["files"]["after"]).convert("RGB")
    assert after.getpixel((40, 40)) == (255, 0, 0)
    assert after.getpixel((box["x"] - 4, 40)) == (0xC2, 0x18, 0x7A)
    plain = cli("pictures Board --no-boxes --json").json["files"]
    assert (folder / plain["before"]).read_bytes() == saved(board())


def test_a_change_of_text_has_no_pictures(cli, site):
    cli(f"add {site.put('/terms', '<p>Refunds take ten days.</p>')} --name Terms")
    site.put("/terms", "<p>Refunds take thirty days.</p>")
    cli("check Terms")
    assert "no pictures" in cli("pictures Terms", code=3).err
