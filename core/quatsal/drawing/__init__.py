"""Drawing a result on a picture: the heatmap, its palettes, and marks."""
