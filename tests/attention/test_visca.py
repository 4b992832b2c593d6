import random
import socket
from time import perf_counter

import pytest

from quatsal.attention import Angles, HeadError, Limits, ViscaHead
from quatsal.attention.heads import visca_messages as visca
from quatsal.errors import SettingsError
from tests.attention.mock_camera import SONY, MockCamera, until, view_from
from tests.displays import texture

STOP = "81 01 06 01"


@pytest.fixture
def camera(request):
    with MockCamera(**getattr(request, "param", {})) as camera:
        yield camera


@pytest.fixture
def connect(camera):
    heads = []

    def connect(**options):
        heads.append(
            ViscaHead(camera.url, video_delay=0, **{"timeout": 20, "steps": 14.4} | options)
        )
        return heads[-1]

    yield connect
    camera.fate = lambda direction, datagram: 0
    for head in heads:
        head.close()


def model(*models):
    return pytest.mark.parametrize(
        "camera", models, indirect=True, ids=lambda m: m.get("scheme") or next(iter(m))
    )


def go(head, pan, tilt):
    def there():
        angles = head.angles(perf_counter())
        return angles and abs(angles - Angles(pan, tilt)) < 0.01

    until(there, lambda: head.turn(Angles(pan, tilt), perf_counter()))


def set_off(head, camera):
    camera.rate = 20
    until(lambda: camera.goal, lambda: head.turn(Angles(80, 0), perf_counter()))


def test_bytes_are_those_of_the_manuals():
    # At 14.4 steps a degree the manual's table gives F670 for -170 degrees and FE50 for -30.
    assert visca.move(-2448, -432, 0x18).pack(0x01020304) == bytes.fromhex(
        "0100 000f 01020304  81 01 06 02 18 14 0f 06 07 00 0f 0e 05 00 ff"
    )
    assert visca.move(0x2200, -0x400, 0x18, one_speed=True).payload == bytes.fromhex(
        "81 01 06 02 18 00 02 02 00 00 0f 0c 00 00 ff"
    )
    assert visca.WHERE.pack(7) == bytes.fromhex("0110 0005 00000007 81 09 06 12 ff")
    assert visca.RESET.pack(0) == bytes.fromhex("0200 0001 00000000 01")
    assert visca.position(bytes.fromhex("90 50 0f 0a 0f 00 00 05 01 00 ff")) == (-1296, 1296)


def test_it_resets_the_count_then_numbers_every_message(camera, connect):
    go(connect(), -30, -10)
    assert [round(value) for value in camera.position] == [-432, -144]
    assert camera.received[0][8:] == b"\x01"
    numbers = [int.from_bytes(datagram[4:8], "big") for datagram in camera.received]
    assert numbers == list(range(len(numbers)))


def test_a_camera_upside_down_with_finer_steps(camera, connect):
    go(connect(steps=-51.2), 10, 5)
    assert [round(value) for value in camera.position] == [-512, -256]


@model({"scheme": "visca+tcp"}, {"scheme": "visca+udp"}, {"one_speed": True}, {"always_one": True})
def test_other_dialects_turn_and_stop(camera, connect):
    head = connect()
    go(head, -20, 10)
    assert [round(value) for value in camera.position] == [-288, 144]
    set_off(head, camera)
    head.close()
    assert camera.commands()[-1].startswith(bytes.fromhex(STOP))
    assert camera.goal is None


@model({"scheme": "visca+tcp"})
def test_a_dropped_connection_is_made_again(camera, connect):
    head = connect()
    camera.client.shutdown(socket.SHUT_RDWR)
    go(head, 10, 0)


def test_limits_hold_to_the_step(camera, connect):
    head = connect(limits=Limits((-10.05, 10.05), (-5.05, 5), speed=30))
    until(lambda: camera.position == [144, -72], lambda: head.turn(Angles(170, -90), 0))
    goals = {visca.position(b"\x90\x50" + move[6:]) for move in camera.commands("81 01 06 02")}
    assert goals == {(0, 0), (144, -72)}


@model({"speeds": [51.2 * speed for speed in SONY]})
def test_a_sony_comes_up_to_the_speed_limit_and_never_passes_it(camera, connect):
    head = connect(steps=51.2, limits=Limits(speed=37))
    until(lambda: camera.fastest > 51.2 * 20, lambda: head.turn(Angles(80, 0), 0))
    go(head, round(camera.position[0] + 400) / 51.2, 0)
    assert camera.fastest <= 51.2 * 37


@model({"ends": [(-100, 8704), (-288, 1296)], "one_speed": True, "scheme": "visca+udp"})
def test_it_finds_where_the_camera_s_own_travel_ends(camera, connect):
    head = connect()
    until(lambda: camera.position == [-100, -288], lambda: head.turn(Angles(-7.5, -21), 0))
    until(
        lambda: head.angles(perf_counter()) and head.limits.tilt[0] > -20.2,
        lambda: head.turn(Angles(-7.5, -21), 0),
    )
    assert head.limits.tilt == pytest.approx((-20, 60), abs=0.2)
    assert head.limits.pan[1] == 90


@model({"position": (1536, 512), "rate": 300})
def test_a_camera_of_unknown_steps_obeys_no_aim_until_its_picture_has_shown_them(camera, connect):
    head, world, places = connect(steps=None), texture(1, 1440, 1080), []

    def look():
        places.append(camera.position)
        head.turn(Angles(-80, 50), perf_counter())
        assert head.angles(perf_counter()) is None
        head.see(view_from(world, *(steps / 51.2 for steps in camera.position)), perf_counter())

    until(lambda: head.per_degree, look)
    assert max(abs(Angles(*place) - Angles(1536, 512)) for place in places) < 51.2 * 3.5
    assert tuple(head.per_degree) == pytest.approx((51.2, 51.2), rel=0.04)


def test_lost_late_and_foreign_datagrams(camera, connect):
    head, luck = connect(), random.Random(5)
    camera.fate = lambda direction, datagram: luck.choice([None, 0, 0, 0, 0, 0.15])
    for junk in (b"", b"\x01\x11", bytes(9), bytes.fromhex("0111 0001 00000001 90")):
        camera.send(junk)
    go(head, 20, 5)
    go(head, -15, -5)


def test_a_lost_move_is_sent_again_and_an_accepted_one_is_not(camera, connect):
    lost = []

    def fate(direction, datagram):
        if datagram[:2] == b"\x01\x00" and not lost:
            return lost.append(datagram)
        return 0

    head, camera.fate = connect(), fate
    go(head, 25, 0)
    assert lost
    moves, heard = camera.commands("81 01 06 02"), len(camera.received)
    until(
        lambda: len(camera.received) > heard + 8,
        lambda: head.turn(Angles(25, 0), 0),
    )
    assert camera.commands("81 01 06 02") == moves


def test_it_recovers_when_the_camera_restarts(camera, connect):
    head = connect()
    camera.expected = None
    go(head, 10, 0)
    assert sum(datagram[8:] == b"\x01" for datagram in camera.received) >= 2


def test_closing_stops_a_camera_whose_sockets_are_full_despite_a_lost_stop(camera, connect):
    head, lost, aims = connect(), [], iter(range(10**6))
    camera.rate = 20
    until(lambda: len(camera.busy) == 2, lambda: head.turn(Angles(40 + next(aims) % 40, 0), 0))
    camera.fate = lambda _, d: lost.append(d) if d.endswith(b"\3\3\xff") and not lost else 0
    head.close()
    assert lost
    assert camera.commands(STOP)
    assert camera.goal is None


def test_it_stops_by_itself_when_no_more_aims_come(camera, connect):
    set_off(connect(), camera)
    until(lambda: camera.commands(STOP) and camera.goal is None)


def test_a_link_that_goes_quiet_stops_the_head_and_may_come_back(camera, connect):
    head = connect()
    set_off(head, camera)
    camera.fate = lambda direction, datagram: 0 if direction == "in" else None
    until(lambda: camera.commands(STOP), lambda: head.turn(Angles(80, 0), perf_counter()))
    until(lambda: head.angles(perf_counter()) is None)
    camera.fate, camera.rate = lambda direction, datagram: 0, 2000
    go(head, -5, 0)


def test_a_link_that_stays_lost_is_an_error(camera, connect):
    head = connect()
    head._motors.timeout, camera.fate = 0.2, lambda direction, datagram: None
    with pytest.raises(HeadError, match="lost the link"):
        until(lambda: False, lambda: head.angles(perf_counter()))


def test_a_camera_that_never_answers(camera):
    camera.fate = lambda direction, datagram: None
    with pytest.raises(HeadError, match=r"no answer from the VISCA camera at 127\.0\.0\.1"):
        ViscaHead(camera.url, timeout=0.1)


def test_a_syntax_error_is_reported(camera, connect):
    camera.refusal = "90 60 02 ff"
    with pytest.raises(HeadError, match=r"refused 81 01 06 02 .* syntax error"):
        go(connect(), 10, 0)


@pytest.mark.parametrize("refusal", ["90 60 03 ff", "90 61 41 ff"])
def test_a_busy_camera_is_asked_again(camera, connect, refusal):
    head, camera.refusal = connect(), refusal
    until(lambda: len(camera.commands()) >= 2, lambda: head.turn(Angles(10, 0), perf_counter()))
    camera.refusal = None
    go(head, 10, 0)


@pytest.mark.parametrize(
    "url",
    ["visca://", "visca://127.0.0.1:99999", "127.0.0.1", "visca://[", "visca+ssh://127.0.0.1"],
)
def test_a_bad_address(url):
    with pytest.raises(SettingsError, match="visca://HOST"):
        ViscaHead(url)
