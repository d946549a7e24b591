"""Invented pictures."""

import io

from PIL import Image, ImageDraw, ImageFont


def board(light="#22aa33", price="$139.00", clock="10:41", shade=0):
    """A status board of 480 by 320 pixels: a light at the top left, a price in the middle and a clock below."""
    ramp = Image.linear_gradient("L").resize((480, 320)).point(lambda value: 190 + value // 4 - shade)
    picture = Image.merge("RGB", [ramp, ramp, Image.new("L", ramp.size, 240 - shade)])
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    draw.ellipse((30, 30, 50, 50), fill=light)
    draw.text((60, 30), "Payments", fill="black", font=font)
    draw.text((210, 150), price, fill="black", font=font)
    draw.line([(x * 20, 230 + x * x * 7 % 40) for x in range(12)], fill="blue", width=2)
    draw.text((410, 290), clock, fill="black", font=font)
    return picture


def saved(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()
