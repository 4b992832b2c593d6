"""The ROS 2 node. It runs on the rclpy of the user's own ROS installation."""
