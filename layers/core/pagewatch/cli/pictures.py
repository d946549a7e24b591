"""The pictures command: save how a page or a picture looked before and after a change."""

from __future__ import annotations

import io
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pagewatch.cli.common import act, connect, json_option, writing
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import find, job_argument
from pagewatch.cli.terminal import one_line, say, say_json
from pagewatch.domain.spelling import unquoted

if TYPE_CHECKING:
    from pagewatch.domain.look import Box, Picture

_EXTENSIONS = {"image/jpeg": "jpg"} | {f"image/{name}": name for name in ("png", "gif", "webp", "avif")}
_BOX_COLOUR = "#c2187a"
_MARGIN = 5
_LABEL_HEIGHT = 18


@click.command()
@job_argument
@click.argument("change", required=False)
@click.option("--page", metavar="URL", help="For a site: which page, by its address or path.")
@click.option("--to", "folder", metavar="FOLDER", default=".", help="Where to save them. The default is here.")
@click.option("--no-boxes", is_flag=True, help="Save the pictures as they are kept, with nothing drawn on them.")
@json_option
def pictures(reference: str, change: str | None, page: str | None, folder: str, no_boxes: bool, as_json: bool) -> None:
    """Save the pictures from before and after a change in how a page looks.

    CHANGE is an event id from `pagewatch history`, and is the last alert by default. Each part that looks different
    gets a numbered box. The files are named after their versions.
    """
    with connect() as client:
        job = find(client, reference)
        event_id = unquoted(change) if change else find_event(client, job, None).id
        found = act(client, "pictures", job, event_id=event_id, page=page).pictures
    assert found
    sides: dict[str, tuple[Picture | None, list[Box | None]]] = {
        "before": (found.before, [part.before_box for part in found.visual]),
        "after": (found.after, [part.box for part in found.visual]),
    }
    files = {}
    with suppress(OSError):  # Writing then says what is wrong.
        Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
    for side, (picture, boxes) in sides.items():
        if picture:
            extension = _EXTENSIONS.get(picture.content_type, "bin") if no_boxes else "png"
            files[side] = str(Path(folder) / f"{Path(picture.version).name}-{side}.{extension}")
            with writing(files[side]) as file:
                file.write(b64decode(picture.body_base64) if no_boxes else _with_boxes(picture, boxes))
    if as_json:
        say_json({"files": files, "visual": [part.plain() for part in found.visual]})
        return
    for number, part in enumerate(found.visual, 1):
        say(f"{number}. {one_line(part.summary)}")
    for side, path in files.items():
        say(f"Wrote the picture from {side} to {path}", aside=True)


def _with_boxes(picture: Picture, boxes: list[Box | None]) -> bytes:
    from PIL import Image, ImageDraw, ImageFont, ImageOps  # Other commands start sooner without it.

    image = ImageOps.exif_transpose(Image.open(io.BytesIO(b64decode(picture.body_base64)))).convert("RGBA")
    draw, font, scale = ImageDraw.Draw(image), ImageFont.load_default(14), image.width / picture.width
    for number, box in enumerate(boxes, 1):
        if box is None:
            continue
        left, top = max(box.x * scale - _MARGIN, 0), max(box.y * scale - _MARGIN, 0)
        right = min((box.x + box.width) * scale + _MARGIN, image.width - 1)
        bottom = min((box.y + box.height) * scale + _MARGIN, image.height - 1)
        draw.rectangle((left, top, right, bottom), outline=_BOX_COLOUR, width=3)
        top, label = max(top - _LABEL_HEIGHT, 0), f" {number} "
        draw.rectangle((left, top, left + font.getlength(label), top + _LABEL_HEIGHT), fill=_BOX_COLOUR)
        draw.text((left, top), label, fill="white", font=font)
    image.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()
