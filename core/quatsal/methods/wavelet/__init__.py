"""Scale saliency: over wavelet sub-bands (Le Ngo et al.) and over pixels (Kadir and Brady)."""
