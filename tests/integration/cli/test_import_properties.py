"""Whatever the jobs and the file, a second import changes nothing."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from pagewatch.domain.watch_api import parse_request
from pagewatch.service.jobs.actions import watch
from pagewatch.transfer import native
from pagewatch.transfer.apply import carry_out
from pagewatch.transfer.plan import plan
from tests.support.world import HOOK, URL, World, pricing

JOBS = st.lists(
    st.fixed_dictionaries(
        {"url": st.just(URL)},
        optional={
            "name": st.sampled_from("AB"),
            "tags": st.lists(st.sampled_from("xy"), min_size=1, unique=True),
            "retention_days": st.sampled_from([7, 365]),
            "selector": st.just("h1"),
            "notification": st.just(HOOK),
            "cookies": st.dictionaries(st.sampled_from("ab"), st.just("1"), min_size=1),
        },
    ),
    max_size=3,
)


@settings(max_examples=30)
@given(existing=JOBS, entries=JOBS, is_whole=st.booleans())
def test_a_second_import_changes_nothing(tmp_path_factory, existing, entries, is_whole):
    world = World(tmp_path_factory.mktemp("data"))
    client = SimpleNamespace(url=None, watch=lambda request: watch(world.engine, parse_request(request)))
    world.show(pricing(39))
    for job in existing:
        world.create(**job)

    def imported():
        source = native.from_document({"jobs": entries}, "file")
        source.whole = is_whole
        carry_out(client, plan(source, client.watch({"action": "list"}).jobs, dict), lambda *_: None)
        return {job.id: job.settings() for job in client.watch({"action": "list"}).jobs}

    try:
        assert imported() == imported()
    finally:
        world.database.close()
