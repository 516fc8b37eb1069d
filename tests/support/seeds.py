"""The seeds of the random tests. `MORE_SEEDS=50` gives each of them that many more."""

import os

import pytest

MORE = range(100, 100 + int(os.environ.get("MORE_SEEDS", 0)))


def seeded(*usual):
    return pytest.mark.parametrize("seed", [*usual, *MORE])


def seeded_on(**usual):
    """Other seeds on each database, so that no run repeats another."""
    runs = [(database, seed) for database, seeds in usual.items() for seed in (*seeds, *MORE)]
    return pytest.mark.parametrize(("address", "seed"), runs, indirect=["address"])
