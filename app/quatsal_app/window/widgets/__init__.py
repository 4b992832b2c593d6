"""The Qt widgets. They observe the model, and never compute."""
