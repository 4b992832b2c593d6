"""The worker thread and all that it computes. No Qt."""
