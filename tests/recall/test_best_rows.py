import numpy as np
import pytest

from keepsay._recall.match import best_rows


@pytest.mark.parametrize("size", [0, 5, 300, 20_000])
@pytest.mark.parametrize("share", [0.001, 0.3, 1])
def test_the_sampled_bar_gives_what_a_full_sort_does(size, share):
    chance = np.random.default_rng(size)
    scores, among = chance.random(size, np.float32).round(3), chance.random(size) < share
    by_sorting = sorted(np.flatnonzero(among), key=lambda row: (scores[row], row), reverse=True)
    for count in (1, 8, 200):
        assert best_rows(scores, among, count).tolist() == by_sorting[:count]
