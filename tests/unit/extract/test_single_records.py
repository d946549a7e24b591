"""Pages about one thing, read with a schema of the user's own."""

import pytest


def schema(**fields):
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in fields.items()}}


def test_a_heading_that_names_a_section_is_not_the_name(read):
    body = "<h1>Sailing course</h1><h2>Course details</h2><p>$49</p>"
    assert read(body, schema(name="string", price="number")) == {"name": "Sailing course", "price": 49}


def test_the_last_record_of_a_list_is_not_named_after_the_page(read):
    body = "<h1>Open positions</h1><div><h2>Welder</h2><p>Location: Oslo</p></div>"
    assert read(body, schema(title="string", location="string")) == {"title": "Welder", "location": "Oslo"}


@pytest.mark.parametrize(
    "details",
    [
        "<dl><dt>Work location</dt><dd>Oslo</dd></dl>",
        "<table><tr><td>Work location</td><td>Oslo</td></tr></table>",
        "<p class=location>Oslo</p>",
    ],
)
def test_a_value_is_known_by_its_label_or_its_class(read, details):
    found = read(f"<h1>Welder</h1>{details}", schema(title="string", location="string"))
    assert found == {"title": "Welder", "location": "Oslo"}


def test_a_record_ends_at_the_next_section(read):
    body = "<h1>Sailing course</h1><p>$49</p><h2>Harbour news</h2><ul><li>New pontoon<li>Fuel dock shut</ul>"
    fields = schema(name="string", price="number")
    fields["properties"]["features"] = {"type": "array", "items": {"type": "string"}}
    assert not read(body, fields).get("features")


def test_a_list_of_one_plan_is_not_mistaken_for_a_list_of_links(read):
    guides = "".join(f"<li><a href=/{n}><h3>How to sail, part {n}</h3></a></li>" for n in range(5))
    body = f"<h1>Pricing</h1><div><h2>Solo</h2><p>$49</p></div><ul>{guides}</ul>"
    plans = {"type": "array", "items": schema(name="string", price="number")}
    assert read(body, plans) == [{"name": "Solo", "price": 49}]
