"""Images in; saliency, the target and a joint trajectory out."""

import array
from time import monotonic
from typing import Any

import cv2
import rclpy
from geometry_msgs.msg import PointStamped
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

from quatsal import Detector
from quatsal.attention import Attention, Follow, Robot, Step
from quatsal.attention.heads.interface import PATIENCE
from quatsal.errors import ImageError, SettingsError
from quatsal.framing.follower import LOYALTY
from quatsal_app.interrupts import stop_requests
from quatsal_app.ros.images import picture_of
from quatsal_app.ros.joints import JointHead, seconds
from quatsal_app.ros.parameters import Parameters

# The sensor-data profile, but a queue of one: an image that has waited is of no use to a head.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class SaliencyNode:
    def __init__(self, node: Any, parameters: Parameters) -> None:
        self._node = node
        self._head = JointHead(node, lambda: self.robot.reset())
        self.robot = Robot(self._head, Detector(parameters.settings))
        self._parameters = parameters
        described = self._parameters.described()
        for name, (value, help) in described.items():
            about = ParameterDescriptor(description=help, dynamic_typing=True)
            node.declare_parameter(name, value, about)
        self._apply({name: node.get_parameter(name).value for name in described})
        node.add_on_set_parameters_callback(self._set)
        self._maps = node.create_publisher(Image, "~/saliency", 1)
        self._targets = node.create_publisher(PointStamped, "~/target", 1)
        self._heard = monotonic()
        node.create_subscription(Image, "image", self._look, _NEWEST)

    def watch(self) -> None:
        """Stop the head if no usable image has come for a while."""
        if monotonic() - self._heard > PATIENCE:
            self.robot.halt()

    def _set(self, parameters: list[Any]) -> Any:
        try:
            self._apply({parameter.name: parameter.value for parameter in parameters})
        except SettingsError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, values: dict[str, Any]) -> None:
        self._parameters = new = self._parameters.changed(values)
        self.robot.detector.configure(new.settings)
        if new.follow != isinstance(self.robot.attention, Follow):
            self.robot.attention = Follow() if new.follow else Attention()
        self.robot.attention.dwell = max(new.dwell, LOYALTY * new.follow)
        head = self._head
        head.fov, head.limits, head.lag = new.fov, new.limits, new.latency
        signs = 1 if new.invert_pan else -1, 1 if new.invert_tilt else -1
        head.use((new.pan_joint, new.tilt_joint), signs)

    def _look(self, image: Any) -> None:
        # Some drivers leave the stamp at zero.
        time = seconds(image.header.stamp) or self._node.get_clock().now().nanoseconds * 1e-9
        try:
            step = self.robot.step(picture_of(image), time)
        except ImageError as error:
            self._node.get_logger().error(str(error), throttle_duration_sec=5)
            return
        self._heard = monotonic()
        self._publish(step, image.header)

    def _publish(self, step: Step, header: Any) -> None:
        if step.camera and step.target:
            target = PointStamped(header=header)
            target.point.x, target.point.y = step.camera.pixel(step.target)
            self._targets.publish(target)
        if self._maps.get_subscription_count():
            heat = cv2.convertScaleAbs(step.result.resized(), alpha=255)
            height, width = heat.shape
            message = Image(header=header, height=height, width=width, encoding="mono8", step=width)
            # Any other sequence would be checked byte by byte, in Python.
            message.data = array.array("B", heat.tobytes())
            self._maps.publish(message)


def run(parameters: Parameters, arguments: list[str]) -> None:
    """Spin until interrupted or terminated. The head is stopped on any way out."""
    # rclpy's own handlers would shut the context down before the stop could be published.
    try:
        rclpy.init(args=["quatsal", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise SettingsError(f"ROS refused its arguments: {error}") from None
    try:
        node = rclpy.create_node("quatsal")
        saliency = SaliencyNode(node, parameters)
        with stop_requests() as stop, saliency.robot:
            while not stop.is_set():
                rclpy.spin_once(node, timeout_sec=0.1)
                saliency.watch()
    finally:
        rclpy.shutdown()
