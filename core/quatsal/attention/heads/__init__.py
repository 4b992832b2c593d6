"""Pan-tilt heads, virtual and real."""
