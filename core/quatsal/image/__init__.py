"""What counts as a picture: arrays, YUV planes and files, their colours, and the shrink."""
