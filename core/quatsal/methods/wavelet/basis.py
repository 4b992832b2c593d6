"""Coifman and Wickerhauser's best basis: the packets in which the energy is most concentrated."""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import kernel
from quatsal.methods.wavelet.entropy import entropy_term

Bands = NDArray[np.bool_]
"""Which bands of one level are in use: (vertical band, horizontal band)."""


def pyramid_basis(levels: int) -> list[Bands]:
    """The three detail bands of each level."""
    return [np.array([[False, True], [True, True]])] * levels


def packet_costs(energies: list[Floats]) -> list[NDArray[np.float64]]:
    """Each band's part of ``-sum p log p``, where p is a coefficient's share of the detail energy.

    CDF 9/7 keeps energy only roughly, so the unit of p sways the choice a little. With the low-pass
    band counted in, mere brightness would.
    """
    sums = [_sums(energy, 4.0 ** (n + 1)) for n, energy in enumerate(energies)]
    total = sums[-1][0].ravel()[1:].sum() or 1.0
    return [(entropy + energy * np.log(total)) / total for energy, entropy in sums]


def best_basis(costs: list[NDArray[np.float64]]) -> list[Bands]:
    """The detail bands that tile the spectrum at least cost. The low-pass band always splits."""
    basis = [np.ones(cost.shape, np.bool_) for cost in costs]
    least = costs[-1]
    for level in reversed(range(len(costs) - 1)):
        least = _prune(costs[level], least, basis[level])
    reached = np.ones((2, 2), np.bool_)
    for whole in basis:
        divided = reached & ~whole
        whole &= reached
        reached = divided.repeat(2, axis=0).repeat(2, axis=1)
    basis[-1][0, 0] = False
    return basis


def _prune(
    costs: NDArray[np.float64], children: NDArray[np.float64], whole: Bands
) -> NDArray[np.float64]:
    """Mark the bands that are better left `whole`, and return each band's least cost."""
    divided = children.reshape(len(costs), 2, len(costs), 2).sum(axis=(1, 3))
    whole[:] = costs <= divided
    whole[0, 0] = False
    return np.where(whole, costs, divided)


@kernel
def _sums(energy: Floats, pixels: float) -> NDArray[np.float64]:
    """For each band, ``sum e`` and ``-sum e log e`` over coefficients of so many `pixels`."""
    planes, bands = energy.shape[:2]
    sums = np.zeros((2, bands, bands))
    for plane in range(planes):
        for v in range(bands):
            for h in range(bands):
                band = energy[plane, v, h].reshape(-1)
                total = entropy = np.float32(0)
                for n in range(len(band)):
                    total += band[n] * np.float32(pixels)
                    entropy += entropy_term(band[n] * np.float32(pixels))
                sums[0, v, h] += total
                sums[1, v, h] += entropy
    return sums
