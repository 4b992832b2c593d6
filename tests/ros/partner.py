"""The other end of the ROS test: a camera, two joints and an operator. Prints what it heard."""

import array
import json
import math
import os
import signal
import sys
import time
from itertools import pairwise

import numpy as np
import rclpy
from geometry_msgs.msg import PointStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

rclpy.init()
node = rclpy.create_node("partner")
camera = node.create_publisher(Image, "/camera", qos_profile_sensor_data)
states = node.create_publisher(JointState, "/joint_states", 10)
maps, targets, orders, stamps = [], [], [], []
node.create_subscription(Image, "/quatsal/saliency", maps.append, 10)
node.create_subscription(PointStamped, "/quatsal/target", targets.append, 10)
operator = node.create_client(SetParameters, "/quatsal/set_parameters")


def seconds(span):
    return span.sec + span.nanosec / 1e9


def faults(trajectory, joints=("yaw", "tilt")):
    """Why ros2_controllers' joint_trajectory_controller would refuse it, with its defaults."""
    points, start = trajectory.points, seconds(trajectory.header.stamp)
    if sorted(trajectory.joint_names) != sorted(joints):
        yield "not exactly the controller's joints"
    if not points:
        yield "no points"
        return
    times = [seconds(point.time_from_start) for point in points]
    if start and start + times[-1] < time.time():
        yield "ends in the past"
    if any(first >= second for first, second in pairwise(times)):
        yield "times do not rise"
    if any(points[-1].velocities):
        yield "does not end at rest"
    for point in points:
        extras = {len(point.velocities), len(point.accelerations)} - {0, len(joints)}
        if len(point.positions) != len(joints) or extras or point.effort:
            yield "wrong fields"


def control(trajectory):
    """As that controller does, it goes in a straight line from where the joints really are."""
    orders.append(trajectory)
    heard["rejected"] += faults(trajectory)
    degrees = math.degrees(math.dist(positions(), real))
    speed = degrees / seconds(trajectory.points[0].time_from_start)
    heard["fastest"] = max(heard["fastest"], speed * measuring)


def stamp_of(message):
    return [message.header.stamp.sec, message.header.stamp.nanosec]


def send(x=240, y=60, encoding="rgb8", joints=None, seen=True):
    """A red square on grey, 320x240, in rows with 8 bytes of white padding."""
    rows = np.full((240, 968), 255, np.uint8)
    picture = np.full((240, 320, 3), 128, np.uint8)
    picture[y - 10 : y + 10, x - 10 : x + 10] = 255, 0, 0
    rows[:, :960] = picture.reshape(240, -1)
    image = Image(height=240, width=320, step=968, encoding=encoding)
    image.data = array.array("B", rows.tobytes())
    image.header.frame_id = "eye"
    image.header.stamp.sec, image.header.stamp.nanosec = divmod(
        10**11 + len(stamps) * 33333333, 10**9
    )
    stamps.append(stamp_of(image))
    if joints:
        states.publish(JointState(header=image.header, name=["tilt", "yaw"], position=joints[::-1]))
    if seen:
        camera.publish(image)


def until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
        pause = time.monotonic() + 0.02
        while time.monotonic() < pause:
            rclpy.spin_once(node, timeout_sec=0.01)


def set_parameter(name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    answer = operator.call_async(request)
    until(answer.done)
    result = answer.result().results[0]
    return result.successful, result.reason


def positions():
    return list(orders[-1].points[0].positions)


def pause(count, **options):
    """Send images until the node has answered some."""
    enough = len(maps) + count
    until(lambda: len(maps) >= enough, lambda: send(**options))


def at(place):
    return orders and math.dist(positions(), place) < 1e-9


# The head is far from its zero, and is held there so that what is asked of it can be judged.
heard, real, measuring = {"rejected": [], "fastest": 0}, [math.radians(80), 0.0], True
node.create_subscription(JointTrajectory, "/joint_trajectory", control, 10)
until(lambda: maps and targets and operator.service_is_ready(), send)
until(lambda: node.count_publishers("/joint_trajectory") and states.get_subscription_count(), send)
pause(5)
heat = np.frombuffer(maps[-1].data, np.uint8).reshape(maps[-1].height, maps[-1].width)
heard["first"] = {
    "map": [maps[-1].encoding, *heat.shape],
    "peak": [float(axis.mean()) for axis in np.nonzero(heat == heat.max())[::-1]],
    "target": [targets[-1].point.x, targets[-1].point.y],
    "frames": [maps[-1].header.frame_id, targets[-1].header.frame_id],
    "stamped": [stamp_of(last[-1]) in stamps for last in (maps, targets)],
}
heard["orders before any state"] = len(orders)
until(lambda: orders and not at(real), lambda: send(joints=real))
heard["aimed"] = positions()

heard["refused"] = [set_parameter("algorithm", "nope"), set_parameter("fov", 500)]
heard["accepted"] = [set_parameter("algorithm", "pqft"), set_parameter("pan_limits", [-10, 10])]
until(lambda: positions()[0] < 0.2, lambda: send(joints=real))
heard["limited"] = positions()

for _ in range(5):
    send(encoding="64FC4")
    until(iter((False, True)).__next__)
measuring = False  # from here on the joints jump
set_parameter("pan_limits", "-90,90")
until(
    lambda: math.dist(positions(), (0.5, -0.2)) < 0.03 and not at((0.5, -0.2)),
    lambda: send(160, 120, joints=[0.5, -0.2]),
)
heard["turned"] = positions()
until(lambda: at((0.5, -0.2)), lambda: send(joints=[0.5, -0.2], seen=False))
heard["without images"] = positions()

# An operator waits for a sign of life, and with nobody there goes home.
set_parameter("follow", True)
until(lambda: positions()[0] < 0.1, lambda: send(joints=[0.5, -0.2]))
heard["following"] = [list(order.points[0].positions) for order in orders[-5:]]
set_parameter("follow", False)

until(lambda: not at((0.5, -0.2)), lambda: send(joints=[0.5, -0.2]))
pause(25)  # more than half a second of them
before = len(orders)
pause(5)
heard["orders without states"] = len(orders) - before

until(lambda: len(orders) > before + 3 and not at((0.3, 0.1)), lambda: send(joints=[0.3, 0.1]))
os.kill(int(sys.argv[1]), signal.SIGHUP)
until(lambda: at((0.3, 0.1)), lambda: send(joints=[0.3, 0.1]))
heard["hung up"] = positions()
print(json.dumps(heard))
rclpy.shutdown()
