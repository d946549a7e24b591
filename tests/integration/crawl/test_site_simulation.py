from tests.support.site_simulation import simulate_sites

CRASHES = [f"crash {side} {call}" for call in ("get", "rows", "commit", "put", "fetch") for side in ("before", "after")]


def test_a_round_survives_a_crash_at_any_point(tmp_path):
    """Few schedules crash around a blob's write, so more are tried until each kind of crash has been seen."""
    seen = simulate_sites(range(60, 100), tmp_path)
    for seed in range(100, 400):
        if all(seen[crash] for crash in CRASHES):
            break
        seen += simulate_sites([seed], tmp_path)
    assert [crash for crash in CRASHES if not seen[crash]] == []
    assert min(seen["modified"] / 10, seen["added"], seen["removed"], seen["stale"]) >= 10
