"""The names of the ways to draw a map."""

STYLES = ("overlay", "heatmap", "spotlight", "contours")

COLORMAPS = ("inferno", "magma", "plasma", "viridis", "cividis", "turbo")
"""All but the last are perceptually uniform."""
