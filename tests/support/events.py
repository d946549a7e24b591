"""Events for the tests of what is made from them."""

from typing import get_args

from hypothesis import strategies as st

from pagewatch.domain.event import Event
from pagewatch.domain.event_types import EventType


def event(**fields):
    usual = {
        "type": "watch.changed",
        "id": "evt_1",
        "job_id": "job_1",
        "url": "https://example.com/pricing",
        "checked_at": "2027-01-02T12:00:00Z",
        "diff_summary": "Pro plan: $39 → $49",
        "diff": {"text": "@@ -1,2 +1,2 @@\n # Pricing\n-Pro plan: $39\n+Pro plan: $49"},
    }
    return Event.model_validate(usual | fields)


_PIECES = ["@everyone ", "<!channel>", "```", "*_", "&", "😀", "價", "\x00", "\n+", "]]>", "https://bad.example", '"']
awkward_text = st.text() | st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(_PIECES), max_size=4),
    st.sampled_from([1, 30, 2000]),
)
awkward_events = st.builds(
    lambda text, line, kind, fields: event(
        type=kind,
        name=text,
        url=f"https://example.com/{text[:160]}",
        diff_summary=text,
        note=text,
        judgment={"meaningful": True, "confidence": "low", "reason": text},
        diff={"text": f"-{line}\n+{text}\n" * 30},
        changes=[{"field": line, "old_value": line, "new_value": [text], "change_type": "modified"}] * fields,
    ),
    awkward_text,
    awkward_text,
    st.sampled_from(get_args(EventType)),
    st.sampled_from([0, 30]),
)
