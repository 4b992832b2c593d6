"""`gaze`: a tiny network fitted to eye tracking, fused with the quaternion spectral map."""
