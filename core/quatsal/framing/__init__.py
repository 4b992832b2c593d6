"""Where to point a window: crops, and the calm follow that the robot shares."""
