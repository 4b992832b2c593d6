"""The robot demo: its scene, its picture, its window and its log."""
