import numpy as np
import pytest
import pywt
from scipy import ndimage

from quatsal.methods.wavelet.filters import q_shift, split
from quatsal.methods.wavelet.transform import Transform
from tests.reference import wavelet as reference


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def coefficients(image, **plan):
    return [level.copy() for level in Transform(image.shape, 1, **plan).coefficients(image)]


@pytest.mark.parametrize("shape", [(64, 96), (160, 32), (32, 32)])
def test_dwt_matches_pywavelets(shape):
    low = noise(*shape)
    for level in coefficients(low, levels=5):
        low, details = pywt.dwt2(low.astype(float), "bior4.4", "reflect")
        # PyWavelets keeps two more coefficients beyond each border.
        low, horizontal, vertical, diagonal = (band[2:-2, 2:-2] for band in (low, *details))
        expected = np.block([[low, vertical], [horizontal, diagonal]])
        np.testing.assert_allclose(level[:, : expected.shape[1]], expected, atol=2e-5)


def test_packets_match_pywavelets():
    image = np.pad(noise(32, 64), 48)  # The margin makes the kind of border irrelevant.
    packets = pywt.WaveletPacket2D(image.astype(float), "bior4.4", "periodization")
    ours = coefficients(image, levels=3, depth=3)[-1].reshape(8, 16, 8, 20)
    for node in packets.get_level(3):
        v, h = (int("".join(str(int(c in high)) for c in node.path), 2) for high in ("hd", "vd"))
        np.testing.assert_allclose(ours[v, :, h], node.data, atol=1e-5)


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("shape", [(32, 32), (96, 64)])
def test_energies_match_the_oracle(shape, depth, dual):
    planes = noise(2, *shape)
    ours = Transform(shape, 4, levels=5, depth=depth, dual=dual)(list(planes))
    expected = reference.energies(reference.decompose(planes, depth=depth, quaternion=dual))
    assert sum(level[0, :, :, 0, 0].size for level in ours) == len(expected)
    for (level, v, h), energy in expected.items():
        np.testing.assert_allclose(np.sqrt(ours[level - 1][:, v, h]), np.sqrt(energy), atol=2e-6)


def test_the_dual_tree_reconstructs_the_image():
    image = noise(64, 128)
    levels = coefficients(image, levels=4, dual=True)
    low = levels[-1][:8, :16]
    for level in reversed(levels):
        rows, columns = np.multiply(low.shape, 2)
        bands = level[:rows, :columns].astype(float)
        bands[: rows // 2, : columns // 2] = low
        low = q_shift(rows).T @ bands @ q_shift(columns)
    wavelet = pywt.Wavelet("bior4.4")
    synthesis = [np.trim_zeros(np.array(f)) / np.sqrt(2) for f in (wavelet.rec_lo, wavelet.rec_hi)]
    for axis in (0, 1):
        halves = zip(np.split(bands, 2, axis), synthesis, strict=True)
        bands = sum(ndimage.convolve1d(half, taps, axis) for half, taps in halves)
    np.testing.assert_allclose(bands, image, atol=1e-5)


def wrong_side(path):
    """The share of a complex wavelet's energy at frequencies of the lesser sign."""
    atoms = np.eye(512)
    for level, bit in enumerate(path, 1):
        band = int("0" + path[: level - 1], 2)
        atoms = np.split(split(512 >> (level - 1), level, band, dual=True) @ atoms, 2)[int(bit)]
    middle = len(atoms) // 2
    positive, negative = np.split(
        np.abs(np.fft.fft(atoms[middle] + 1j * atoms[middle + 1])) ** 2, 2
    )
    return min(positive.sum(), negative.sum()) / (positive.sum() + negative.sum())


@pytest.mark.parametrize("path", ["01", "001", "0001", "00001"])
def test_wavelets_are_nearly_analytic(path):
    assert wrong_side(path) < 0.005  # A real wavelet has 0.5.


@pytest.mark.parametrize("path", ["11", "101", "010", "011", "110", "111", "0010", "0111", "1101"])
def test_packets_are_nearly_analytic(path):
    assert wrong_side(path) < 0.02


def swing(dual, depth):
    """How far each detail band's energy varies as a disc moves: (max - min) / mean."""
    transform = Transform((256, 256), 1, levels=4, depth=depth, dual=dual)
    disc = np.float32(np.hypot(*np.mgrid[-128:128, -128:128]) < 10)
    totals = []
    for shift in range(16):
        levels = transform([np.roll(disc, (shift, shift), (0, 1))])
        totals.append(np.concatenate([e.sum(axis=(0, 3, 4)).ravel()[1:] for e in levels[1:]]))
    return np.ptp(totals, axis=0) / np.mean(totals, axis=0)


def test_band_energy_is_nearly_shift_invariant_only_in_the_dual_tree():
    assert swing(dual=True, depth=1).max() < 0.15
    assert swing(dual=False, depth=1).min() > 0.35


def test_the_dual_tree_steadies_packets_too():
    assert np.median(swing(dual=True, depth=4)) < np.median(swing(dual=False, depth=4)) / 3
