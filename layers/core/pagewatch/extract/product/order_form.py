"""The variants that a product's order form offers, in its drop-down lists and radio buttons."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from pagewatch.extract.product.focus import Focus
from pagewatch.extract.product.variants import MAX_VARIANTS, stock_words
from pagewatch.markup import linked_data
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element
from pagewatch.page.offers import Offer
from pagewatch.values import money
from pagewatch.values.numbers import stated_number
from pagewatch.values.stock import NAMED_OUT, in_stock

_VARIATIONS = "data-product_variations"
_ABOUT_ELSE = re.compile(
    r"qty|quantit|sort|currenc|countr|locale|lang|store|city|rating|review|search|categor|shipping|deliver|payment"
    r"|brand|manufactur|warrant|selling.?plan",
    re.IGNORECASE,
)
_BETWEEN_PARTS = re.compile(r"\s[-–—/|]\s|[()[\]]")
_KIND_OF_OPTION = re.compile(r"^[^\W\d]+ ?: ")
# The product's controls stand between its title and its buy button, give or take this many runs of text. Where no
# button is known, they are within the longer reach.
_MARGIN = 10
_REACH_WITHOUT_BUTTON = 100
# A control may be hidden behind a styled one, together with a wrapper. One that lies deeper is in a closed dialog.
_HIDDEN_LEVELS = 3


class _Choice(NamedTuple):
    """One entry of a list, or one radio button. `surcharge` is what it adds to the price of the product."""

    options: tuple[str, ...]
    value: str
    in_stock: bool | None
    price: Decimal | None
    surcharge: Decimal


class OrderForm:
    """`base_price` is the price that the page shows before anything is chosen."""

    def __init__(
        self, focus: Focus, value_of: Callable[[money.Amount], Decimal | None], base_price: Decimal | None
    ) -> None:
        self._focus = focus
        self._value_of = value_of
        self._base_price = base_price
        self._boxes = {box.element: box for box in focus.layout.boxes}
        self._elements = [element for root in focus.layout.roots for element in root.element.subtree]
        self._controls = [element for element in self._elements if _is_control(element) and self._is_own(element)]
        # A page may repeat a control, as for small screens.
        groups = {tuple(choice.options for choice in group): group for group in self._choices() if group}
        self._groups = list(groups.values())

    def stated_variants(self) -> list[Offer]:
        """WooCommerce states them in an attribute of the form, by the values of the form's choices."""
        form = next((one for one in self._controls if _VARIATIONS in one.attributes), None)
        listed = linked_data.load_json(form.get(_VARIATIONS)) if form else None
        labels = {choice.value: " ".join(choice.options) for group in self._groups for choice in group}
        variants = []
        for item in linked_data.dicts(listed)[:MAX_VARIANTS]:
            values = [str(value) for chosen in linked_data.dicts(item.get("attributes")) for value in chosen.values()]
            variants.append(
                Offer(
                    name=None,
                    price=stated_number(item.get("display_price")),
                    currency=None,
                    availability=stock_words(item.get("is_in_stock")),
                    sku=linked_data.text_of(item, "sku"),
                    url="?" + "&".join(f"option={value}" for value in values),
                    options=tuple(labels.get(value, value) for value in values if value),
                    code=linked_data.text_of(item, "variation_id"),
                )
            )
        return variants

    def shown_variants(self) -> list[Offer]:
        """Each combination of choices. Whether one is in stock is known only if the form says so of some."""
        marks_stock = any(choice.in_stock is not None for group in self._groups for choice in group)
        # A form may offer each option by itself, and all their combinations again in one list for old browsers.
        whole = next((group for group in self._groups if all(len(choice.options) > 1 for choice in group)), None)
        variants = []
        for choices in itertools.islice(itertools.product(*([whole] if whole else self._groups)), MAX_VARIANTS):
            price = next((choice.price for choice in choices if choice.price), self._base_price)
            is_sold_out = any(choice.in_stock is False for choice in choices)
            variants.append(
                Offer(
                    name=None,
                    price=price and price + sum(choice.surcharge for choice in choices),
                    currency=None,
                    availability=stock_words(not is_sold_out if marks_stock else None),
                    sku=None,
                    options=tuple(option for choice in choices for option in choice.options),
                    code=choices[0].value if len(choices) == 1 else None,
                )
            )
        return variants if self._groups else []

    def _is_own(self, control: Element) -> bool:
        """Whether a control chooses something about the page's own product."""
        if _ABOUT_ELSE.search(f"{control.get('name')} {control.get('id')}"):
            return False
        lineage = itertools.islice(itertools.chain([control], control.ancestors()), _HIDDEN_LEVELS + 1)
        box = next(filter(None, map(self._boxes.get, lineage)), None)
        if box is None or self._focus.is_elsewhere(box):
            return False
        steps = self._focus.steps
        button = next((steps(button.start) for button in self._focus.buy_buttons), _REACH_WITHOUT_BUTTON)
        return min(0, button) - _MARGIN <= steps(box.end) and steps(box.start) <= max(0, button) + _MARGIN

    def _choices(self) -> Iterator[list[_Choice]]:
        labels = {one.get("for"): one for one in self._elements if one.tag == "label" and one.get("for")}
        radios: dict[object, list[_Choice]] = {}
        for control in self._controls:
            if control.tag == "select":
                # An entry with an empty value only asks the visitor to choose.
                entries = (entry for entry in control.find("option") if entry.attributes.get("value", "text"))
                yield [choice for entry in entries if (choice := self._choice(entry, entry))]
            elif _VARIATIONS not in control.attributes:
                around = (node for node in itertools.islice(control.ancestors(), 2) if node.tag == "label")
                label = labels.get(control.get("id")) or next(around, control)
                group = control.get("name") or control.parent
                if choice := self._choice(control, label):
                    radios.setdefault(group, []).append(choice)
        yield from radios.values()

    def _choice(self, control: Element, label: Element) -> _Choice | None:
        """A label may hold a price and a word about stock besides the name, as in "XL (+$2.00) - sold out"."""
        text = " ".join(" - ".join(label.texts).split()) or control.get("aria-label") or control.get("value")
        price, surcharge = None, Decimal(0)
        for amount in reversed(money.amounts(text)):
            before = text[: amount.start]
            if before.endswith(("+", "+ ", "(-", " -")):
                surcharge += (self._value_of(amount) or 0) * (-1 if before.endswith("-") else 1)
            else:
                price = price or self._value_of(amount)
            text = f"{before.rstrip('+- ')} - {text[amount.end :]} "
        parts = [name for part in _BETWEEN_PARTS.split(text) if (name := part.strip(" -–—:"))]
        is_sold_out = any(in_stock(part) is False for part in parts) or any(
            one.flags & flags.UNUSABLE or NAMED_OUT.search(one.get("class")) for one in (control, label)
        )
        stocked = False if is_sold_out else any(map(in_stock, parts)) or None
        options = tuple(_KIND_OF_OPTION.sub("", part) for part in parts if in_stock(part) is None)
        return _Choice(options, control.get("value"), stocked, price, surcharge) if options else None


def _is_control(element: Element) -> bool:
    is_radio = element.get("role") == "radio" or (element.tag == "input" and element.get("type").lower() == "radio")
    return is_radio or element.tag == "select" or _VARIATIONS in element.attributes
