import json

import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.reading import ReadSettings
from pagewatch.errors import ModelFailed, TooLarge, Unreadable
from pagewatch.extract.copied_values import MAX_TEXT_BYTES
from pagewatch.extract.fields import extract_fields, extract_values
from pagewatch.llm.provider import NO_MODEL
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.model import ScriptedModel

PROMPT = ReadSettings(prompt="which boats sail today, and what a ticket costs")
NAMES = ReadSettings(prompt="plan names and prices")
BOATS = [{"boat": "Heron", "fare": 12}, {"boat": "Puffin", "fare": 30}]
PLANS = """<table><tr><th>Plan</th><th>Price</th></tr><tr><td>Basic</td><td>$9</td></tr>
<tr><td>Pro</td><td>$49</td></tr></table>"""
PROSE = "<p>The Heron sails at noon for $12, and the Puffin at dusk for $30.</p>"


def board(fare=12):
    rows = [("Heron", fare), ("Puffin", 30)]
    return "".join(f"<div class=r><i class=a>{boat}</i> <u class=b>${cost}</u></div>" for boat, cost in rows)


def redesigned(fare=12):
    return f"<p class=trip><em>${fare}</em> <q>Heron</q></p><p class=trip><em>$30</em> <q>Puffin</q></p>"


def proposal(records=".r", boat=".a", fare=".b", example="$12"):
    return {
        "records": records,
        "fields": [
            {"name": "boat", "type": "string", "selector": boat, "example": "Heron"},
            {"name": "fare", "type": "number", "selector": fare, "example": example},
        ],
    }


def copied(fare="$12"):
    return {"records": [{"boat": "Heron", "fare": fare}, {"boat": "Puffin", "fare": "$30"}]}


def fields(body, recipe, model=None, plan=None, content_type="text/html"):
    document = Document("https://example.com/", body.encode(), content_type)
    stored = plan and ExtractionPlan.model_validate_json(json.dumps(plan.plain()))
    found = extract_fields(Page(document), recipe, read(Page(document), recipe).text, stored, model, 9)
    return found.data, found.plan


def schema(required=(), **properties):
    return ReadSettings(schema={"type": "object", "properties": properties, "required": list(required)})


def test_a_hundred_checks_cost_one_call_and_a_redesign_one_more():
    model, plan = ScriptedModel(proposal(), proposal(".trip", "q", "em")), None
    for calls, page in enumerate([board, redesigned], 1):
        for fare in range(12, 112):
            data, plan = fields(page(fare), PROMPT, model, plan)
            assert data == [{"boat": "Heron", "fare": fare}, {"boat": "Puffin", "fare": 30}]
        assert len(model.questions) == calls
    assert model.questions[1].shape["properties"]["fields"]["items"]["properties"]["name"] == {"enum": ["boat", "fare"]}


def test_a_list_that_empties_keeps_its_plan():
    model = ScriptedModel(proposal())
    _, plan = fields(board(), PROMPT, model)
    assert fields("<h1>Sailings</h1><p>No results found</p>", PROMPT, model, plan) == ([], plan)


def test_a_redesign_that_breaks_one_selector_is_noticed():
    model = ScriptedModel(proposal(), proposal(fare=".c"))
    _, plan = fields(board(), PROMPT, model)
    data, plan = fields(board().replace("class=b", "class=c"), PROMPT, model, plan)
    assert data == BOATS and plan.fields["fare"] == ".c"


def test_a_default_does_not_hide_a_broken_selector():
    recipe = schema(boat={"type": "string"}, fare={"type": "number", "default": 30})
    model = ScriptedModel(proposal(), proposal(fare=".c"))
    recipe = recipe.model_copy(update={"prompt": PROMPT.prompt})
    _, plan = fields(board(), recipe, model)
    assert fields(board(30), recipe, model, plan)[1] == plan
    assert fields(board().replace("class=b", "class=c"), recipe, model, plan)[0] == BOATS


def test_an_example_that_the_outline_cut_still_agrees():
    path = "/timetables/summer/northern-islands/heronsailing"
    link = {"name": "link", "selector": "a@href", "example": path[:40]}
    data, _ = fields(f'<p>Sailing today: <a href="{path}">Heron</a></p>', PROMPT, ScriptedModel({"fields": [link]}))
    assert data == {"link": f"https://example.com{path}"}


def test_field_names_outlast_a_model_that_renames_them():
    renamed = json.dumps(proposal(".trip", "q", "em")).replace('"fare"', '"cost"')
    model = ScriptedModel(proposal(), renamed, copied())
    _, plan = fields(board(), PROMPT, model)
    assert fields(redesigned(), PROMPT, model, plan)[0] == BOATS


def test_a_plan_needs_no_model_until_it_stops_fitting():
    _, plan = fields(board(), PROMPT, ScriptedModel(proposal()))
    assert fields(board(), PROMPT, None, plan) == (BOATS, plan)
    with pytest.raises(Unreadable, match="PAGEWATCH_MODEL"):
        fields(PROSE, PROMPT, None, plan)
    with pytest.raises(ModelFailed):
        fields(PROSE, PROMPT, ScriptedModel(), plan)


@pytest.mark.parametrize(
    "wrong",
    [
        proposal(records=".none"),
        proposal(boat=".b"),
        proposal(boat="i:::"),
        proposal(fare=None),
        proposal(fare=".none"),
        proposal(example="$99"),
    ],
)
def test_selectors_that_do_not_fit_give_way_to_values(wrong):
    model = ScriptedModel(wrong, copied(), copied("$14"))
    data, plan = fields(board(), PROMPT, model)
    assert data == BOATS and plan.fields == {}
    assert fields(board(14), PROMPT, model, plan) == ([{"boat": "Heron", "fare": 14}, BOATS[1]], plan)
    assert model.timeouts[1] < model.timeouts[0] <= 9


def test_a_document_without_markup_is_asked_for_names_and_then_values():
    model = ScriptedModel(proposal("many", None, None), copied())
    data, plan = fields("Heron: $12\nPuffin: $30", PROMPT, model, content_type="text/plain")
    assert data == BOATS and plan.fields == {}


@pytest.mark.parametrize("answer", ["No idea.", {"fields": []}, {"fields": [{"selector": "p"}]}])
def test_a_senseless_proposal_fails(answer):
    with pytest.raises(ModelFailed):
        fields(board(), PROMPT, ScriptedModel(answer))


@pytest.mark.parametrize("recipe", [NAMES, schema(["price"], name={"type": "string"}, price={"type": "number"})])
@pytest.mark.parametrize("model", [None, ScriptedModel()])
def test_structure_comes_first(recipe, model):
    assert fields(PLANS, recipe, model)[0] == [{"name": "Basic", "price": 9}, {"name": "Pro", "price": 49}]


def test_a_prompt_with_a_condition_goes_to_the_model_if_there_is_one():
    recipe = schema(price={"type": "number"}, name={"type": "string"}).model_copy(update={"prompt": "only Pro"})
    selectors = [
        {"name": "name", "selector": "tr:last-child td:first-child", "example": "Pro"},
        {"name": "price", "selector": "tr:last-child td:last-child", "example": 49},
    ]
    assert fields(PLANS, recipe, ScriptedModel({"fields": selectors}))[0] == {"name": "Pro", "price": 49}
    with pytest.raises(Unreadable, match="Only a model can follow this prompt"):
        fields(PLANS, recipe)


def test_a_schema_that_structure_cannot_fill_goes_to_the_model():
    recipe = schema(["boat", "fare"], boat={"type": "string"}, fare={"type": "number"})
    assert fields(board(), recipe, ScriptedModel(proposal()))[0] == BOATS


def test_a_list_inside_an_object_keeps_its_shape():
    record = {"type": "object", "properties": {"boat": {"type": "string"}, "fare": {"type": "number"}}}
    recipe = schema(["trips"], trips={"type": "array", "items": record}).model_copy(update={"prompt": PROMPT.prompt})
    assert fields(board(), recipe, ScriptedModel(proposal()))[0] == {"trips": BOATS}


@pytest.mark.parametrize(
    ("page", "recipe"), [(PLANS, PROMPT), (PLANS, ReadSettings(prompt="plans, wingspans")), (PROSE, NAMES)]
)
def test_with_no_model_the_error_says_how_to_get_one(page, recipe):
    with pytest.raises(Unreadable) as caught:
        fields(page, recipe)
    assert caught.value.code == "field_not_found" and NO_MODEL in caught.value.message


def test_the_users_own_selectors_are_never_second_guessed():
    with pytest.raises(Unreadable):
        fields(PLANS, ReadSettings(fields={"price": ".gone"}), ScriptedModel())


def one_value(text, kind, value):
    recipe = schema(["it"], it=kind if isinstance(kind, dict) else {"type": kind})
    return extract_values(ScriptedModel({"records": [{"it": value}]}), text, recipe, 9)["it"]


@pytest.mark.parametrize(
    ("text", "kind", "answer", "expected"),
    [
        ("Now 1.249,96 €", "number", "1.249,96 €", 1249.96),
        ("Now 1.249,96 €", "number", 1249.96, 1249.96),
        ("Now $49.00", "number", "49", 49),
        ("Low of -5 tonight", "number", "-5", -5),
        ("The **Big** [Red](https://example.com/red) Boat", "string", "Big Red Boat", "Big Red Boat"),
        ("The [Red](https://example.com/red) Boat", "string", "https://example.com/red", "https://example.com/red"),
        ("本日の船は白鷺号です", "string", "白鷺号", "白鷺号"),
        ("Dogs are welcome", "boolean", {"quote": "dogs are welcome", "value": True}, True),
        ("Fully booked", {"enum": ["open", "closed"]}, {"quote": "Fully booked", "value": "closed"}, "closed"),
        ("Tea, cake", {"type": "array", "items": {"type": "string"}}, ["Tea", "cake"], ["Tea", "cake"]),
    ],
)
def test_a_value_that_is_on_the_page_is_taken(text, kind, answer, expected):
    assert one_value(text, kind, answer) == expected


@pytest.mark.parametrize(
    ("text", "kind", "answer"),
    [
        ("Now $149", "number", "49"),
        ("Now $49.99", "number", "$49"),
        ("Now $1,049", "number", 49),
        ("Low of -5", "number", 5),
        ("Now $49", "string", "€49"),
        ("Professional", "string", "Pro"),
        ("Dogs are welcome", "boolean", True),
        ("Dogs are welcome", "boolean", {"quote": "No dogs", "value": False}),
        ("Dogs are welcome", "boolean", {"quote": " ", "value": False}),
        ("Tea, cake", {"type": "array"}, ["Tea", "scones"]),
        ("Tea", "string", {"name": "Tea"}),
    ],
)
def test_a_value_that_is_not_on_the_page_spoils_the_answer(text, kind, answer):
    with pytest.raises(ModelFailed, match="not on the page"):
        one_value(text, kind, answer)


@pytest.mark.parametrize("records", [[], [{}], [{"boat": "Heron", "fare": None}]])
def test_finding_nothing_is_an_error_not_a_removal(records):
    recipe = schema(["fare"], boat={"type": "string"}, fare={"type": "number"})
    with pytest.raises(Unreadable, match="'fare'"):
        extract_values(ScriptedModel({"records": records}), "Heron", recipe, 9)


def test_a_product_is_told_as_it_is_without_a_model():
    stock = {"quote": "ships today", "value": "InStock"}
    model = ScriptedModel({"records": [{"name": "Kettle", "price": "€20", "currency": "€", "availability": stock}]})
    product = extract_values(model, "Kettle, €20, ships today", ReadSettings(schema="product"), 9)
    assert product == {"name": "Kettle", "price": 20, "currency": "EUR", "availability": "InStock", "sku": None}


def test_a_text_too_long_to_read_whole_is_refused():
    with pytest.raises(TooLarge, match="selector"):
        extract_values(ScriptedModel(), "x" * (MAX_TEXT_BYTES + 1), NAMES, 9)
