"""The ticks, crosses and boxes of fonts that draw them in the place of letters."""

from __future__ import annotations

_PRIVATE_AREA = 0xF000  # Office writes a symbol's code either as it is or added to this.
_SYMBOLS = {
    "wingdings": {
        **dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], "☐"),
        0x4A: "☺",
        0x4C: "☹",
        0x6C: "●",
        0x6E: "■",
        0x78: "☒",
        0xA1: "○",
        0xA4: "◉",
        0xFB: "✗",
        0xFC: "✓",
        0xFD: "☒",
        0xFE: "☑",
    },
    "wingdings 2": {0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA2: "■", 0xA3: "☐"},
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
    "symbol": {0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xD6: "√"},
}


def symbol(font: str, code: int) -> str:
    """A symbol that is not listed is named by its font and code, so that any other in its place is a change."""
    if 0xFF < code <= 0xD7FF:  # It is from an ordinary font, and is what it says.
        return chr(code)
    code = code - _PRIVATE_AREA if code >> 8 == _PRIVATE_AREA >> 8 else code
    return _SYMBOLS.get(font.lower(), {}).get(code) or f"({font} {code:02X})"


def in_font(text: str, font: str) -> str:
    """Text as it shows in this font, as far as that is known."""
    if not (symbols := _SYMBOLS.get(font.lower())):
        return text
    return text.translate(symbols | {code + _PRIVATE_AREA: shown for code, shown in symbols.items()})


def with_private_symbols(text: str, font: str) -> str:
    """For a font that applies only to the characters in the private area."""
    return "".join(symbol(font, ord(one)) if ord(one) >> 8 == _PRIVATE_AREA >> 8 else one for one in text)
