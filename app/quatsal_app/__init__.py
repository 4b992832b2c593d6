"""What a person runs: the command line, the window and the ROS 2 node."""
