"""What the main window and the robot's window share."""
