"""Spectral saliency: whiten the spectrum, and see where the energy lands."""
