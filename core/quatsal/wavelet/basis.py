"""Coifman and Wickerhauser's best basis: the packets in which the energy is most concentrated."""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import kernel
from quatsal.wavelet.entropy import entropy_term

Bands = NDArray[np.bool_]
"""Which bands of one level are in use: (vertical band, horizontal band)."""


def pyramid_basis(levels: int) -> list[Bands]:
    """The three detail bands of each level."""
    return [np.array([[False, True], [True, True]])] * levels


def packet_costs(energies: list[Floats]) -> list[NDArray[np.float64]]:
    """Each band's part of ``-sum p log p``, where p is a coefficient's share of all the energy."""
    total = float(energies[0].sum()) * 4 or 1.0
    return [_costs(energy, 4.0 ** (n + 1) / total) for n, energy in enumerate(energies)]


def best_basis(costs: list[NDArray[np.float64]]) -> list[Bands]:
    """The detail bands that tile the spectrum at the least cost. The low-pass band always splits."""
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
def _costs(energy: Floats, share: float) -> NDArray[np.float64]:
    planes, bands = energy.shape[:2]
    costs = np.zeros((bands, bands))
    for plane in range(planes):
        for v in range(bands):
            for h in range(bands):
                band = energy[plane, v, h].reshape(-1)
                cost = np.float32(0)
                for n in range(len(band)):
                    cost += entropy_term(band[n] * np.float32(share))
                costs[v, h] += cost
    return costs
