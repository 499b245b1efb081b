"""SOAK_ROUNDS and SOAK_SEED choose the run."""

import os

from tests.support.writers import assert_none_lost_or_doubled, write_through_kills


def test_no_acknowledged_turn_is_lost_or_doubled_by_many_kills(fresh):
    rounds, seed = int(os.environ.get("SOAK_ROUNDS", 200)), int(os.environ.get("SOAK_SEED", 1))

    acknowledged = write_through_kills(fresh, rounds, seed, most=2)

    print(f"\n{rounds} rounds, seed {seed}:", end=" ")
    print(f"{sum(acknowledged.values())} of {len(acknowledged)} writes acknowledged")
    assert_none_lost_or_doubled(fresh, acknowledged)
