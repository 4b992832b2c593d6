"""The other end of the ROS test: a camera, two joints and an operator. Prints what it heard."""

import array
import json
import math
import os
import signal
import sys
import time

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
node.create_subscription(JointTrajectory, "/joint_trajectory", orders.append, 10)
operator = node.create_client(SetParameters, "/quatsal/set_parameters")


def stamp_of(message):
    return [message.header.stamp.sec, message.header.stamp.nanosec]


def send(x=240, y=60, encoding="rgb8", joints=None):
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


def stopped():
    """A stop is stamped by the clock, where the images here start at 100 s."""
    return orders[-1].header.stamp.sec > 10**6


heard = {}
until(lambda: maps and targets and orders and not stopped() and operator.service_is_ready(), send)
heat = np.frombuffer(maps[-1].data, np.uint8).reshape(maps[-1].height, maps[-1].width)
travel = orders[-1].points[0].time_from_start
heard["first"] = {
    "map": [maps[-1].encoding, *heat.shape],
    "peak": [float(axis.mean()) for axis in np.nonzero(heat == heat.max())[::-1]],
    "target": [targets[-1].point.x, targets[-1].point.y],
    "joints": orders[-1].joint_names,
    "positions": positions(),
    "travel": travel.sec + travel.nanosec / 1e9,
    "frames": [maps[-1].header.frame_id, targets[-1].header.frame_id],
    "stamped": [stamp_of(last[-1]) in stamps for last in (maps, targets, orders)],
}

heard["refused"] = [set_parameter("algorithm", "nope"), set_parameter("fov", 500)]
heard["accepted"] = [set_parameter("algorithm", "pqft"), set_parameter("pan_limits", [-10, 10])]
until(lambda: not stopped() and positions()[0] > -0.2, send)
heard["limited"] = positions()

for _ in range(5):
    send(encoding="64FC4")
    until(iter((False, True)).__next__)
set_parameter("pan_limits", "-90,90")
until(
    lambda: not stopped() and math.dist(positions(), (0.5, -0.2)) < 0.03,
    lambda: send(160, 120, joints=[0.5, -0.2]),
)
heard["turned"] = positions()
until(stopped)
heard["without images"] = positions()

until(lambda: not stopped(), lambda: send(joints=[0.5, -0.2]))
until(stopped, send)
heard["without joint states"] = positions()

until(lambda: not stopped(), lambda: send(joints=[0.3, 0.1]))
os.kill(int(sys.argv[1]), signal.SIGINT)
until(stopped, lambda: send(joints=[0.3, 0.1]))
heard["interrupted"] = positions()
print(json.dumps(heard))
rclpy.shutdown()
