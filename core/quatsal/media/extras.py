"""All that a video file holds besides its pictures, on its way to a recording."""

from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from quatsal.media.sound import Reel, Sound


class Extras:
    """Sound tracks, subtitles, their fonts, chapters and the title. They outlast a seek."""

    def __init__(self) -> None:
        self.sound: Sound | None = None
        """The main sound track."""
        self.others: list[Reel] = []
        """Further sound tracks, subtitles and attached files."""
        self.chapters: list[tuple[float, float, dict[str, str]]] = []
        """The start, end and tags of each, on the clock of the source's frames."""
        self.title: str | None = None
        self._reels: dict[int, Reel] = {}

    def attach(self, container: InputContainer, main: av.AudioStream | None, origin: float) -> None:
        """Follow a file that was just opened, whose clock starts at `origin`."""
        for stream in container.streams:
            if reel := _reel_for(stream):
                self._reels[stream.index] = reel
                if stream is main and isinstance(reel, Sound):
                    self.sound = reel
                else:
                    self.others.append(reel)
        self.title = container.metadata.get("title")
        self.chapters = [
            (float(c["start"] * tick) - origin, float(c["end"] * tick) - origin, c["metadata"])
            for c in container.chapters()
            if (tick := c["time_base"])
        ]

    def add(self, packet: "av.Packet[Any]", shift: float) -> None:
        """Take any packet. Its timestamp plus `shift` is its time among the source's frames."""
        if reel := self._reels.get(packet.stream_index):
            reel.add(packet, shift)

    def clear(self) -> None:
        for reel in self._reels.values():
            reel.clear()


def _reel_for(stream: Stream) -> Reel | None:
    if isinstance(stream, av.AudioStream) and stream.codec_context and stream.sample_rate:
        return Sound(stream, live=False)
    return Reel(stream) if stream.type in ("audio", "subtitle", "attachment") else None
