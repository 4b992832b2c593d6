"""The Qt window. Its model, worker and store know nothing of Qt; the widgets observe them."""
