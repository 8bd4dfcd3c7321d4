"""A seeded slice of each comparison with the reference evaluator. A disagreement raises."""

from collections import Counter

from tests.algebra import differential, evaluations


def test_what_the_algebra_claims_of_random_trees_is_true():
    tally = Counter()
    for seed in range(3):
        differential.run(seed, tally, trees=20)
    assert min(tally[what] for what in ("definedness", "normal form", "bounds", "truth")) > 10


def test_balls_and_paths_give_the_values_of_random_trees():
    tally = Counter()
    for seed in range(30):
        evaluations.run(seed, tally)
    assert min(tally[what] for what in ("value", "gap", "limit")) > 20
