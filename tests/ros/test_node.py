"""`quatsal ros` on real rclpy, with a partner in a second process, on loopback only.

The partner's controller is a stand-in, held to the rules of `joint_trajectory_controller`.
"""

import json
import math
import os
import signal
import socket
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import pytest

from rigs.folders import ROOT

PYTHON = ROOT / ".tools" / "ros" / "bin" / "python"
pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="run .ci/setup/ros.sh to get rclpy")

# No multicast and no shared memory: each side listens on 127.0.0.1 and knows only the other's port.
PROFILE = """<?xml version="1.0"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors><transport_descriptor>
    <transport_id>loopback</transport_id><type>UDPv4</type>
    <receiveBufferSize>2097152</receiveBufferSize>
    <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="loopback" is_default_profile="true"><rtps>
    <userTransports><transport_id>loopback</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <defaultUnicastLocatorList>{}</defaultUnicastLocatorList>
    <builtin>
      <metatrafficUnicastLocatorList>{}</metatrafficUnicastLocatorList>
      <initialPeersList>{}</initialPeersList>
    </builtin>
  </rtps></participant>
</profiles>
"""
LOCATOR = "<locator><udpv4><address>127.0.0.1</address><port>{}</port></udpv4></locator>"


def environments(folder):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(4)]
        for one in sockets:
            one.bind(("127.0.0.1", 0))
        a, b, c, d = (LOCATOR.format(one.getsockname()[1]) for one in sockets)
    packages = ROOT / "core", ROOT / "app", sysconfig.get_path("purelib")
    for name, locators in (("node", (a, b, d)), ("partner", (c, d, b))):
        (folder / f"{name}.xml").write_text(PROFILE.format(*locators))
        yield os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, packages)),
            "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
            "FASTRTPS_DEFAULT_PROFILES_FILE": str(folder / f"{name}.xml"),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
            "ROS_HOME": str(folder),
        }


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    ours, theirs = environments(tmp_path_factory.mktemp("ros"))
    flags = (
        "--algorithm qdct --sigma 0.03 --ros-args -r image:=/camera -p fov:=90 -p pan_joint:=yaw"
    )
    command = [PYTHON, "-m", "quatsal_app", "ros", *flags.split(), "-p", "max_speed:=20"]
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup it would stay ignored
    with subprocess.Popen(command, env=ours, stderr=subprocess.PIPE, text=True) as node:
        try:
            signal.signal(signal.SIGHUP, before)
            script = [PYTHON, Path(__file__).with_name("partner.py"), str(node.pid)]
            partner = subprocess.run(script, env=theirs, capture_output=True, text=True)
            if partner.returncode:
                node.kill()
            log = node.communicate(timeout=30)[1]
        finally:
            node.kill()
    assert partner.returncode == 0, partner.stderr + log
    return json.loads(partner.stdout) | {"log": log, "status": node.returncode}


def test_the_map_and_the_target_are_on_the_red_square(heard):
    first = heard["first"]
    assert first["map"] == ["mono8", 240, 320]
    assert first["peak"] == pytest.approx([240, 60], abs=6)
    assert first["target"] == pytest.approx([240, 60], abs=6)


def test_the_map_and_the_target_carry_an_image_s_stamp(heard):
    assert heard["first"]["stamped"] == [True] * 2
    assert heard["first"]["frames"] == ["eye"] * 2


def test_a_head_that_has_not_said_where_it_is_gets_no_trajectory(heard):
    assert heard["orders before any state"] == 0
    assert "not moving it" in heard["log"]


def test_the_trajectory_faces_the_square_from_where_the_head_really_is(heard):
    right, up = math.atan2(80, 160), math.atan2(60, math.hypot(80, 160))
    assert heard["aimed"] == pytest.approx([math.radians(80) - right, -up], abs=0.03)


def test_the_controller_takes_every_trajectory_and_keeps_the_speed_limit(heard):
    assert heard["rejected"] == []
    assert 15 < heard["fastest"] < 20.01


def test_parameters_are_live_and_checked(heard):
    assert [accepted for accepted, _ in heard["accepted"]] == [True, True]
    assert [accepted for accepted, _ in heard["refused"]] == [False, False]
    assert "qdct" in heard["refused"][0][1]
    assert heard["limited"][0] == pytest.approx(math.radians(10))


def test_the_joint_states_say_where_the_camera_points(heard):
    assert heard["turned"] == pytest.approx([0.5, -0.2], abs=0.03)


def test_an_unknown_encoding_is_reported_and_survived(heard):
    assert "cannot read the encoding '64FC4'" in heard["log"]


def test_the_head_is_held_where_it_is_when_images_stop_or_the_terminal_closes(heard):
    assert heard["without images"] == pytest.approx([0.5, -0.2])
    assert heard["hung up"] == pytest.approx([0.3, 0.1])
    assert heard["status"] == 0
    assert "Traceback" not in heard["log"]


def test_nothing_is_sent_once_the_joint_states_have_stopped(heard):
    assert heard["orders without states"] == 0


def test_it_can_be_told_to_follow_and_then_eases_home_from_an_empty_room(heard):
    pans = [pan for pan, _ in heard["following"]]
    assert 0.3 > pans[0] > pans[2] > pans[4] > 0
