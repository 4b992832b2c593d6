"""A source's sound, on its way to a recording."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import av

Piece: TypeAlias = "av.Packet[Any] | av.AudioFrame"

_RECENT = 2000
"""Pieces kept while nobody listens: opening and seeking read ahead of the first frame."""


class Reel:
    """Collects what a source reads of one track."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        """The track that the packets belong to. A live source has None and gives decoded sound,
        as its track is gone, and may come back different, whenever it reconnects."""
        self.wanted = False
        """Set by whoever will `take` the pieces."""
        self._pieces: deque[tuple[float, Piece]] = deque()

    def add(self, packet: "av.Packet[Any]", shift: float) -> None:
        """Keep a packet. Its timestamp plus `shift` is its time among the source's frames."""
        if self.stream is not None:
            self._pieces.extend(timed([packet] if packet.size else [], shift))
        elif self.wanted:
            self._pieces.extend(timed(decode(packet.stream.codec_context, packet), shift))
        if not self.wanted and len(self._pieces) > _RECENT:
            self._pieces.popleft()

    def take(self, until: float) -> Iterator[tuple[float, Piece]]:
        """Hand over what starts before `until`, with its times."""
        while self._pieces and self._pieces[0][0] < until:
            yield self._pieces.popleft()

    def clear(self) -> None:
        self._pieces.clear()


class Sound(Reel):
    def __init__(self, stream: av.AudioStream, *, live: bool) -> None:
        super().__init__(None if live else stream)
        self.channels = stream.codec_context.channels


def timed(pieces: list[Any], shift: float) -> list[tuple[float, Piece]]:
    return [(p.pts * float(p.time_base) + shift, p) for p in pieces if p.pts is not None]


def decode(decoder: av.AudioCodecContext, packet: "av.Packet[Any]") -> list[av.AudioFrame]:
    with suppress(av.FFmpegError):  # a damaged packet becomes a moment of silence
        return decoder.decode(packet)
    return []
