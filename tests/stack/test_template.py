"""What the emulator does not enforce, read from the template as sam translates it, and the build that is deployed."""

import json

import pytest

from pagewatch.aws.handlers import START_WITHIN_SECONDS
from pagewatch.check.pipeline import SCHEDULED_SECONDS
from tests.stack.tools import sam

LOGS = {"Logs.Arn": {"logs:CreateLogStream", "logs:PutLogEvents"}}
DATA = {
    "Table.Arn": {f"dynamodb:{action}" for action in ("GetItem", "BatchGetItem", "Query", "PutItem", "DeleteItem")},
    "${Table.Arn}/index/*": {"dynamodb:Query"},
    "Bucket.Arn": {"s3:ListBucket"},
    "${Bucket.Arn}/*": {"s3:GetObject", "s3:PutObject", "s3:DeleteObject"},
    "Checks.Arn": {"sqs:SendMessage"},
    "Deliveries": {"sns:Publish*"},
}
RECEIVE = {"sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"}
ALLOWED = {
    "DiffFunction": LOGS,
    "JobsFunction": LOGS | DATA | {"Table.Arn": DATA["Table.Arn"] | {"dynamodb:Scan"}},
    "CheckerFunction": LOGS | DATA | {"Checks.Arn": RECEIVE},
    "NotifierFunction": LOGS | DATA | {"DeadLetters.Arn": {"sqs:SendMessage"}},
    "RendererFunction": LOGS,
}
NEW_ACCOUNT_CONCURRENCY = 10


@pytest.fixture
def resources(stack):
    return stack.translated["Resources"]


def listed(value):
    return value if isinstance(value, list) else [value]


def named(reference):
    if isinstance(reference, str):
        return reference
    [target] = reference.values()
    return ".".join(listed(target))


def permissions(resources, function, *conditions):
    """Actions by resource, for a stack in which only these conditions hold."""
    role = resources[resources[function]["Properties"]["Role"]["Fn::GetAtt"][0]]["Properties"]
    policies = list(role.get("Policies", []))

    def present(references):
        for each in listed(references):
            match each:
                case {"Fn::If": [condition, reference, _]}:
                    if condition in conditions:
                        yield reference
                case _:
                    yield each

    policies += [resources[policy["Ref"]]["Properties"] for policy in present(role["ManagedPolicyArns"])]
    allowed = {}
    for statement in (each for policy in policies for each in policy["PolicyDocument"]["Statement"]):
        for resource in present(statement["Resource"]):
            allowed.setdefault(named(resource), set()).update(listed(statement["Action"]))
    return allowed


def test_sam_validates_and_lints():
    assert "is a valid SAM Template" in sam("validate", "--lint")


def test_a_plain_build_is_for_arm64_compiled_and_within_lambdas_size(tmp_path):
    sam("build", "--build-dir", tmp_path)
    layer = tmp_path / "CoreLayer/python"
    aarch64 = (183).to_bytes(2, "little")
    assert {library.read_bytes()[18:20] for library in layer.rglob("*.so")} == {aarch64}
    assert {path.name.split(".")[1] for path in layer.rglob("*.pyc")} == {"cpython-313"}
    assert sum(path.stat().st_size for path in layer.rglob("*")) < 200 * 2**20  # Of 250 MB.
    renderer = tmp_path / "RendererLayer"
    x86_64 = (62).to_bytes(2, "little")
    assert {library.read_bytes()[18:20] for library in renderer.rglob("*.so")} == {x86_64}
    assert sum(path.stat().st_size for path in renderer.rglob("*")) < 240 * 2**20
    fonts = {path.name.partition("_")[0] for path in renderer.glob("chromium/fonts/*/*.ttf")}
    scripts = ("SansSC", "SansJP", "SansKR", "SansArabic", "SansHebrew", "SansThai", "SansDevanagari", "ColorEmoji")
    assert fonts == {f"Noto{script}" for script in scripts}
    assert len(list(renderer.glob("chromium/fonts/*/LICENSE_FONT"))) == len(fonts)


@pytest.mark.parametrize("function", ALLOWED)
def test_a_role_allows_exactly_what_its_function_does(resources, function):
    assert permissions(resources, function) == ALLOWED[function]


@pytest.mark.parametrize(
    ("condition", "action", "functions"),
    [
        ("UsesBedrock", "bedrock:InvokeModel", {"DiffFunction", "JobsFunction", "CheckerFunction"}),
        ("HasModelKey", "secretsmanager:GetSecretValue", {"DiffFunction", "JobsFunction", "CheckerFunction"}),
        ("HasChannels", "secretsmanager:GetSecretValue", {"JobsFunction", "NotifierFunction"}),
        ("HasProxies", "secretsmanager:GetSecretValue", set(ALLOWED) - {"RendererFunction"}),
    ],
)
def test_an_option_adds_one_action_to_the_functions_that_use_it(resources, condition, action, functions):
    for function, usual in ALLOWED.items():
        added = [actions for name, actions in permissions(resources, function, condition).items() if name not in usual]
        assert set().union(*added) == ({action} if function in functions else set())


def test_only_the_notifier_sends_mail_and_only_from_the_given_address(resources):
    for function, usual in ALLOWED.items():
        added = [actions for name, actions in permissions(resources, function, "HasMail").items() if name not in usual]
        expected = {"ses:SendEmail", "ses:SendRawEmail"} if function == "NotifierFunction" else set()
        assert set().union(*added) == expected
    [statement] = resources["SendMail"]["Properties"]["PolicyDocument"]["Statement"]
    assert list(statement["Condition"]["StringEqualsIfExists"]) == ["ses:FromAddress"]


def test_the_renderer_may_be_called_by_those_that_fetch_and_has_a_queue_like_the_other(resources):
    for function, usual in ALLOWED.items():
        expected = dict(usual)
        if function in ("DiffFunction", "JobsFunction", "CheckerFunction"):
            expected["RendererFunction.Arn"] = {"lambda:InvokeFunction"}
        if "Checks.Arn" in usual:
            expected["RenderedChecks.Arn"] = usual["Checks.Arn"]
        assert permissions(resources, function, "HasRenderer") == expected
    assert resources["RenderedChecks"]["Properties"] == resources["Checks"]["Properties"]


def test_the_renderer_knows_of_no_data_or_secret(stack):
    told = {name for name, value in stack.variables("RendererFunction").items() if value and "PAGEWATCH" in name}
    assert told == {"PAGEWATCH_ALLOW_NETWORKS", "PAGEWATCH_HOST_RATE", "PAGEWATCH_MODEL_TIMEOUT"}


def test_checks_leave_some_of_a_new_accounts_concurrency_to_the_api_and_the_notifier(stack, resources):
    tick, plain = 1, stack.translated["Parameters"]["CheckerConcurrency"]["Default"]
    rendered = resources["RenderedChecksTrigger"]["Properties"]["ScalingConfig"]["MaximumConcurrency"]
    assert tick + plain + 2 * rendered <= NEW_ACCOUNT_CONCURRENCY - 2  # Each rendered check's checker has a renderer.


def test_alerts_link_to_the_stacks_own_address_by_default(stack):
    assert stack.variables("NotifierFunction")["PAGEWATCH_PUBLIC_URL"].startswith(f"https://{stack.ids['Api']}.")


def test_the_diff_function_knows_of_no_storage(stack):
    assert not {"PAGEWATCH_TABLE", "PAGEWATCH_BUCKET"} & set(stack.variables("DiffFunction"))


def test_the_stack_holds_no_key(stack):
    assert "Default" not in stack.translated["Parameters"]["ApiKeyHashes"]
    assert stack.key not in json.dumps(stack.variables("JobsFunction"))


def test_data_is_private_recoverable_and_never_expired_by_aws(resources):
    table, bucket = resources["Table"], resources["Bucket"]
    for each in (table, bucket):
        assert (each["DeletionPolicy"], each["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
    assert table["Properties"]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert "TimeToLiveSpecification" not in table["Properties"]
    assert "LifecycleConfiguration" not in bucket["Properties"]
    assert "BucketEncryption" in bucket["Properties"]
    assert list(bucket["Properties"]["PublicAccessBlockConfiguration"].values()) == [True] * 4
    [statement] = resources["BucketPolicy"]["Properties"]["PolicyDocument"]["Statement"]
    assert (statement["Effect"], statement["Condition"]) == ("Deny", {"Bool": {"aws:SecureTransport": "false"}})


def test_time_limits_fit_each_other(resources):
    timeout = resources["CheckerFunction"]["Properties"]["Timeout"]
    assert timeout >= START_WITHIN_SECONDS + SCHEDULED_SECONDS + 30  # The rest is for a slow store.
    assert resources["Checks"]["Properties"]["VisibilityTimeout"] >= 6 * timeout
    assert all(25 < resources[name]["Properties"]["Timeout"] < 30 for name in ("DiffFunction", "JobsFunction"))


def test_every_function_has_an_error_alarm_and_every_alarm_tells_the_topic(resources):
    alarms = [each["Properties"] for each in resources.values() if each["Type"] == "AWS::CloudWatch::Alarm"]
    assert all(alarm["AlarmActions"] == [{"Ref": "Alarms"}] for alarm in alarms)
    assert {named(a["Dimensions"][0]["Value"]) for a in alarms if a["MetricName"] == "Errors"} == set(ALLOWED)
