"""A head made of two ROS joints."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from quatsal.attention import Angles, Head
from quatsal.attention.heads.interface import PATIENCE, Reports

_SHORTEST_MOVE = 0.1
_IN_TRANSIT = 0.05
"""Seconds that a state takes to come, and a trajectory to go."""
_IGNORED_FOR, _FAR = 3.0, 2.0
"""Seconds and degrees. A head that stays so long, so far from its aim, is not listening."""


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


class JointHead(Head):
    """Reads `joint_states` and writes `joint_trajectory`, but only while states are coming.

    A controller spreads a move over the time that it is given, from wherever the joints really
    are. So no speed can be promised without a recent state. Until the first, the camera is taken
    to be fixed and to face ahead; `found` is called when that ends.
    """

    def __init__(self, node: Any, found: Callable[[], None]) -> None:
        super().__init__()
        self._node, self._found = node, found
        self._joints, self._signs = ("", ""), (1, 1)
        self._reports, self._heard = Reports(), -math.inf
        self._aims: list[Angles] = []
        """Those that the head may have turned toward since its latest state."""
        self._turning = False
        self._stuck = Angles(), math.inf
        self._publisher = node.create_publisher(JointTrajectory, "joint_trajectory", 1)
        node.create_subscription(JointState, "joint_states", self._report, qos_profile_sensor_data)

    def use(self, joints: tuple[str, str], signs: tuple[int, int]) -> None:
        """Name the joints. By REP 103 their signs are -1: a positive turn is left, or down."""
        if (joints, signs) != (self._joints, self._signs):
            self.stop()
            self._joints, self._signs = joints, signs
            self._reports, self._heard, self._aims = Reports(), -math.inf, []

    def angles(self, time: float) -> Angles | None:
        if self._reports:
            return self._reports.at(time) if self._located() else None
        wanted = " and ".join(map(repr, self._joints))
        text = f"no joint_states for {wanted} yet: taking the camera to be fixed, and not moving it"
        self._node.get_logger().warning(text, once=True)
        return Angles()

    def turn(self, aim: Angles, time: float) -> None:
        if self._located():
            self._publish(aim)
            self._turning = True
            self._check_obeyed(aim)

    def stop(self) -> None:
        # If its place is unknown, the head is left to end its last move, inside the limits.
        if self._turning and self._located():
            self._publish(self.limits.clip(self._reports.latest[1]))
        self._turning, self._stuck = False, (Angles(), math.inf)

    def close(self) -> None:
        self.stop()
        self._publisher.wait_for_all_acked(Duration(seconds=1))

    def _located(self) -> bool:
        return monotonic() - self._heard <= PATIENCE

    def _publish(self, aim: Angles) -> None:
        place, speed = self._reports.latest[1], self.limits.speed
        since = speed * (monotonic() - self._heard + _IN_TRANSIT)
        ways = [earlier - place for earlier in self._aims]
        starts = [place, *(place + way * min(since / (abs(way) or 1), 1) for way in ways)]
        travel = max(max(abs(aim - start) for start in starts) / speed, _SHORTEST_MOVE)
        point = JointTrajectoryPoint(
            positions=[math.radians(a) * sign for a, sign in zip(aim, self._signs, strict=True)],
            time_from_start=Duration(seconds=travel).to_msg(),
        )
        # The stamp stays zero, which means "now" on whatever clock the controller keeps.
        self._publisher.publish(JointTrajectory(joint_names=list(self._joints), points=[point]))
        self._aims.append(aim)

    def _check_obeyed(self, aim: Angles) -> None:
        place, (then, since) = self._reports.latest[1], self._stuck
        if abs(aim - place) < _FAR or abs(place - then) > _FAR / 4 or since == math.inf:
            self._stuck = place, monotonic()
        elif monotonic() - since > _IGNORED_FOR:
            self._node.get_logger().warning(
                f"the head does not follow {self._publisher.topic_name}: check the topic, and that "
                "a controller with other joints too has allow_partial_joints_goal",
                once=True,
            )

    def _report(self, state: Any) -> None:
        positions = dict(zip(state.name, state.position, strict=False))
        pan, tilt = (math.degrees(positions.get(joint, math.nan)) for joint in self._joints)
        if not math.isfinite(pan + tilt):
            return
        time = seconds(state.header.stamp) or self._node.get_clock().now().nanoseconds * 1e-9
        # The first state, or the first since a bag or simulator started again.
        if not self._reports or time < self._reports.latest[0] - PATIENCE:
            self._reports, self._heard = Reports(), -math.inf
            self._found()
        elif time <= self._reports.latest[0]:
            return
        self._reports.add(time, Angles(pan * self._signs[0], tilt * self._signs[1]))
        self._heard, self._aims = monotonic(), self._aims[-2:]
