import numpy as np
import pytest

from quatsal.methods.wavelet.basis import best_basis, packet_costs
from quatsal.methods.wavelet.transform import Transform
from tests.reference import wavelet as reference


def leaves(basis):
    return {(n, v, h) for n, used in enumerate(basis, 1) for v, h in np.argwhere(used).tolist()}


def exhaustive(cost, depth):
    """The cheapest of all tilings in which the low-pass band is split all the way."""
    tilings = reference.every_basis((0, 0, 0), depth)
    best = min((t for t in tilings if (depth, 0, 0) in t), key=lambda t: sum(map(cost.get, t)))
    return set(best) - {(depth, 0, 0)}


@pytest.mark.parametrize("seed", range(5))
def test_pruning_finds_the_cheapest_tiling(seed):
    random = np.random.default_rng(seed)
    costs = [random.uniform(0.5, 1.5, (2**n, 2**n)) / 4**n for n in (1, 2, 3)]
    cost = {(n, *at): c[at] for n, c in enumerate(costs, 1) for at in np.ndindex(c.shape)}
    assert leaves(best_basis(costs)) == exhaustive(cost, 3)


@pytest.mark.parametrize("dual", [False, True])
def test_an_image_gets_the_basis_of_least_entropy(dual):
    x = np.tile(np.arange(32), (32, 1))
    image = np.float32(np.cos(2.6 * x) + 0.05 * np.random.default_rng(0).normal(size=x.shape))
    image[9, 20] += 20
    energies = Transform(image.shape, 1, levels=3, depth=3, dual=dual)([image])
    bands = reference.decompose([image], levels=3, depth=3, quaternion=dual)
    ours = leaves(best_basis(packet_costs(energies)))
    assert ours == exhaustive(reference.costs(reference.energies(bands), 3), 3)
    # The grating is best told by its frequency, and the dot by its place.
    assert (1, 0, 1) not in ours
    assert (1, 1, 1) in ours
