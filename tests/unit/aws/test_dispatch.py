from collections import Counter

import boto3
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.aws.dispatch import CHECKS_PER_MESSAGE, Dispatcher, decode, encode, pack
from pagewatch.domain.rows import Due
from pagewatch.errors import StoreFailed
from tests.support.aws import answer_with, mock_aws, record_calls


def check(number, group):
    return Due("job", f"job_{number}", "", number, group)


def deliveries(count):
    return [Due("delivery", "job_a", f"evt_{number}.t", 1, f"hooks.example t{number}") for number in range(count)]


@pytest.fixture
def dispatcher():
    with mock_aws():
        queue = boto3.client("sqs").create_queue(QueueName="checks")["QueueUrl"]
        yield Dispatcher(queue, boto3.client("sns").create_topic(Name="deliveries")["TopicArn"])


@given(st.lists(st.builds(Due, st.text(), st.text(), st.text(), st.integers(0, 2**53), st.text())))
def test_any_text_travels_as_ascii(dues):
    assert encode(dues).isascii()
    assert decode(encode(dues)) == dues


@given(st.lists(st.integers(1, 1200), max_size=8))
def test_packing_loses_nothing_and_splits_only_a_group_too_large_for_a_message(sizes):
    dues = [check(number, f"host {group}") for group, size in enumerate(sizes) for number in range(size)]
    messages = pack(dues)
    assert Counter(due for message in messages for due in message) == Counter(dues)
    assert all(0 < len(message) < 2 * CHECKS_PER_MESSAGE for message in messages)
    homes = Counter(group for message in messages for group in {due.group for due in message})
    assert all(homes[f"host {group}"] == 1 for group, size in enumerate(sizes) if size <= CHECKS_PER_MESSAGE)


def test_a_hosts_checks_travel_together():
    messages = pack([check(number, f"host{number // 100} {number}") for number in range(2000)])
    assert [list(Counter(due.host for due in message).values()) for message in messages] == [[100] * 5] * 4


def test_deliveries_go_by_destination_and_renders_to_a_queue_of_their_own(dispatcher):
    dispatcher._render_queue_url = dispatcher._sqs.create_queue(QueueName="renders")["QueueUrl"]
    published, sent = record_calls(dispatcher._sns), record_calls(dispatcher._sqs)
    others, render = [check(1, "a x"), Due("sweep", "job_2", "", 2, "sweep job_2")], check(3, "a y browser")
    dispatcher([*deliveries(3), *deliveries(2), *others, render])
    messages = [decode(entry["Message"]) for _, call in published for entry in call["PublishBatchRequestEntries"]]
    assert [len(message) for message in messages] == [2, 2, 1]
    queued = [(call["QueueUrl"].rpartition("/")[2], decode(call["MessageBody"])) for _, call in sent]
    assert queued == [("checks", others), ("renders", [render])]


def test_backlog_tells_waiting_from_taken(dispatcher):
    dispatcher([])
    assert dispatcher.backlog(renders=False) == (0, 0)
    dispatcher([check(number, f"a {number}") for number in range(3 * CHECKS_PER_MESSAGE)])
    dispatcher._sqs.receive_message(QueueUrl=dispatcher._queue_url)
    assert dispatcher.backlog(renders=False) == (2, 1)


def test_a_refused_message_is_reported_and_stops_no_other(dispatcher):
    published = record_calls(dispatcher._sns)
    answer_with(dispatcher._sns, "PublishBatch", (200, {"Failed": [{"Id": "3", "Code": "InternalError"}]}))
    with pytest.raises(StoreFailed, match="InternalError on 1 of 12"):
        dispatcher([*deliveries(12), check(1, "a x")])
    assert (len(published), dispatcher.backlog(renders=False)) == (2, (1, 0))
