import numpy as np
import pytest

from azero.jit import compiled
from azero.jit.random import below, gamma, gumbel, random_bits


@compiled
def draws(shape):
    stream, out = np.array([1234567], np.uint64), np.zeros((3, 100_000))
    first = random_bits(stream)
    for index in range(out.shape[1]):
        out[:, index] = float(below(stream, 7)), gamma(stream, shape), gumbel(stream)
    return first, out


@pytest.mark.parametrize("shape", [0.03, 1.4])
def test_the_distributions_have_their_textbook_moments(shape):
    first, (dice, gammas, gumbels) = draws(shape)
    assert first == 6457827717110365317  # SplitMix64's reference output for this seed
    assert np.bincount(dice.astype(int)) / len(dice) == pytest.approx([1 / 7] * 7, abs=0.005)
    assert (gammas.mean(), gammas.var()) == pytest.approx((shape, shape), rel=0.1)
    assert (gumbels.mean(), gumbels.var()) == pytest.approx(
        (np.euler_gamma, np.pi**2 / 6), rel=0.03
    )
