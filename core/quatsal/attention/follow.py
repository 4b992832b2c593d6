"""Holds one subject calmly, with the follower that `quatsal crop` uses."""

from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Head, within
from quatsal.attention.inhibition import Inhibition
from quatsal.attention.target import State, Target
from quatsal.framing.follower import LOYALTY, Follower
from quatsal.framing.scene import Sight
from quatsal.result.saliency import Saliency


class Follow:
    """Takes the place of `Attention`. A subject is kept for at least `dwell` seconds.

    When nobody is there, the head goes to the direction in its limits that is nearest to ahead.
    One that is `curious` tires of a subject when others are near, and leaves the head to its
    caller while nobody is there.
    """

    def __init__(self, dwell: float = LOYALTY, *, curious: bool = False) -> None:
        self.dwell = within("dwell", dwell, 0, 3600)
        self._follower, self._curious = Follower(), curious
        self._follower.subject.curious = curious
        self.inhibition = Inhibition(1, 1)
        """Always empty: an operator does not tire of a subject."""
        self.reset()

    @property
    def crowded(self) -> bool:
        return self._follower.subject.crowded

    def reset(self) -> None:
        self.state = State.REST
        self.target: Target | None = None
        self._started = False

    def release(self) -> None:
        self.reset()

    def update(self, result: Saliency, camera: Camera, head: Head, time: float) -> Angles:
        """Take in one frame, and give the aim."""
        follower, subject = self._follower, self._follower.subject
        sight = Sight(camera.chart(camera.gaze), camera.span)
        if not self._started:
            follower.reset(sight.middle)
            self._started = True
        elif self._curious and subject.place is None:
            follower.start_from(sight.middle)
        subject.dwell = self.dwell
        (left, right), (bottom, top) = head.limits.pan, head.limits.tilt
        first, last = camera.chart(Angles(left, top)), camera.chart(Angles(right, bottom))
        before = subject.changes, subject.place is None
        aim = follower(result, time, sight, sight.size, Sight((first + last) / 2, last - first))
        changed = before != (subject.changes, subject.place is None)

        if subject.place is None:
            self.target = None
        elif changed or not self.target:
            self.target = Target(camera.unchart(subject.place), 1, time)
        else:
            self.target.position = camera.unchart(subject.place)
        if not follower.moving:
            self.state = State.FIXATION if self.target else State.REST
        elif changed or follower.deserted:
            self.state = State.SACCADE
        elif self.state != State.SACCADE or follower.arrived:
            self.state = State.PURSUIT
        return head.limits.clip(camera.unchart(aim))
