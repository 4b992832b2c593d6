"""A head made of two ROS joints."""

import math
from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from quatsal.attention import Angles, Head
from quatsal.attention.heads.interface import PATIENCE, Reports

_SHORTEST_MOVE = 0.1


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


class JointHead(Head):
    """Reads `joint_states` and writes `joint_trajectory`.

    Until a state has come, the camera is taken to be fixed and to face straight ahead.
    """

    joints = ("pan", "tilt")
    signs = (-1, -1)
    """By REP 103 a positive pan is to the left and a positive tilt is down."""
    stamp: Any = None
    """That of the image in hand."""

    def __init__(self, node: Any) -> None:
        super().__init__()
        self._node = node
        self._reports = Reports()
        self._turning = False
        self._publisher = node.create_publisher(JointTrajectory, "joint_trajectory", 1)
        node.create_subscription(JointState, "joint_states", self._report, qos_profile_sensor_data)

    def angles(self, time: float) -> Angles | None:
        if self._reports:
            return self._reports.at(time)
        wanted = " and ".join(map(repr, self.joints))
        text = f"no joint_states for {wanted} yet: taking the camera to be fixed"
        self._node.get_logger().warning(text, once=True)
        return Angles()

    def turn(self, aim: Angles, time: float) -> None:
        # The controller counts from the stamp, so the time that has passed since is added.
        age = self._now() - seconds(self.stamp)
        self._publish(aim, self.stamp, age if 0 < age < 4 * PATIENCE else 0)
        self._turning = True

    def stop(self) -> None:
        if self._turning:
            self._turning = False
            self._publish(self.limits.clip(self._place()), self._node.get_clock().now().to_msg(), 0)

    def close(self) -> None:
        self.stop()
        self._publisher.wait_for_all_acked(Duration(seconds=1))

    def _now(self) -> float:
        return self._node.get_clock().now().nanoseconds * 1e-9

    def _place(self) -> Angles:
        return self._reports.latest[1] if self._reports else Angles()

    def _publish(self, aim: Angles, stamp: Any, age: float) -> None:
        travel = max(abs(aim - self._place()) / self.limits.speed, _SHORTEST_MOVE)
        point = JointTrajectoryPoint(
            positions=[math.radians(a) * sign for a, sign in zip(aim, self.signs, strict=True)],
            time_from_start=Duration(seconds=age + travel).to_msg(),
        )
        trajectory = JointTrajectory(joint_names=list(self.joints), points=[point])
        trajectory.header.stamp = stamp
        self._publisher.publish(trajectory)

    def _report(self, state: Any) -> None:
        positions = dict(zip(state.name, state.position, strict=False))
        pan, tilt = (math.degrees(positions.get(joint, math.nan)) for joint in self.joints)
        if not math.isfinite(pan + tilt):
            return
        time = seconds(state.header.stamp) or self._now()
        if self._reports and time < self._reports.latest[0] - PATIENCE:  # a bag or simulator reset
            self._reports = Reports()
        self._reports.add(time, Angles(pan * self.signs[0], tilt * self.signs[1]))
