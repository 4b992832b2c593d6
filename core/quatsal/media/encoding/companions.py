"""What goes with a recording's pictures: sound tracks, subtitles, fonts and chapters."""

from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer

from quatsal.media.encoding.formats import Format
from quatsal.media.encoding.soundtrack import Packets, Pieces, SoundTrack
from quatsal.media.extras import Extras
from quatsal.media.sound import Reel, Sound

_SOUND_WAIT = 1.2
"""Seconds by which a file's sound may be read after its pictures."""
_TAGS = ("language", "title")


class Companions:
    """Carries into a file what its format can hold. `left_out` names the rest.

    The caller's thread may `take`, and the encoder's does all else. Without the main `sound`,
    no sound track is kept.
    """

    def __init__(self, format: Format, sound: Sound | None, extras: Extras | None) -> None:
        self.left_out: list[str] = []
        self._format, self._extras = format, extras or Extras()
        reels: list[Reel] = [sound] if sound else []
        reels += [reel for reel in self._extras.others if sound or reel.stream.type != "audio"]
        self._reels = reels if format.audio else []
        self._start = 0.0
        self._held: list[Pieces] = [[] for _ in self._reels]
        self._tracks: list[SoundTrack | _Subtitles | None] | None = None
        self.listen(True)

    def listen(self, wanted: bool) -> None:
        for reel in self._reels:
            reel.wanted = wanted

    def take(self, start: float, seconds: float) -> list[Pieces]:
        """What the source has read of each track up to `seconds` after `start`, timed from that."""
        self._start = start
        return [
            [(time - start, piece) for time, piece in reel.take(start + seconds)]
            for reel in self._reels
        ]

    def packets(
        self, container: OutputContainer, taken: list[Pieces], time: float
    ) -> Packets | None:
        """The packets for what was `taken`, or None while the file's tracks are not yet known."""
        for held, pieces in zip(self._held, taken, strict=True):
            held += pieces
        pairs = list(zip(self._reels, self._held, strict=True))
        if self._tracks is None:
            # Whether sound can be copied depends on whether there is any at the start.
            if time < _SOUND_WAIT and any(isinstance(r, Sound) and not held for r, held in pairs):
                return None
            self._tracks = [self._add(container, reel, late=not held) for reel, held in pairs]
            if self._extras.title:
                container.metadata["title"] = self._extras.title
        self._held = [[] for _ in self._reels]
        tracks = zip(self._tracks, pairs, strict=True)
        return [packet for track, (_, held) in tracks if track for packet in track.packets(held)]

    def finish(self, container: OutputContainer, seconds: float) -> Packets:
        """Add the chapters of a file that lasts `seconds`, and give its last packets."""
        spans = [
            (max(start - self._start, 0), min(end - self._start, seconds), tags)
            for start, end, tags in self._extras.chapters
        ]
        tick = Fraction(1, 1000)
        container.set_chapters(
            [
                {
                    "id": n,
                    "start": round(a / tick),
                    "end": round(b / tick),
                    "time_base": tick,
                    "metadata": tags,
                }
                for n, (a, b, tags) in enumerate(spans, 1)
                if b - a > tick
            ]
        )
        sounds = [track for track in self._tracks or () if isinstance(track, SoundTrack)]
        return [packet for track in sounds for packet in track.flush()]

    def _add(
        self, container: OutputContainer, reel: Reel, *, late: bool
    ) -> "SoundTrack | _Subtitles | None":
        source = reel.stream
        track: SoundTrack | _Subtitles | None = None
        # Subtitles in an MP4 that is written in fragments upset its sound, and can abort FFmpeg.
        codec = source and not self._format.indexed and source.codec_context
        if isinstance(reel, Sound):
            track = SoundTrack(container, self._format, reel, late=late)
        elif source.type == "subtitle" and codec and codec.name in container.supported_codecs:
            track = _Subtitles(container, source)
        elif source.type == "attachment" and self._format.muxer == "matroska":
            container.add_stream_from_template(source)
        else:
            kind = {"audio": "sound", "subtitle": "subtitles"}.get(source.type, "the attached file")
            label = source.metadata.get("filename") or source.language or f"track {source.index}"
            self.left_out.append(f"{kind} ({label})")
        if track and source:
            track.stream.metadata.update({k: v for k, v in source.metadata.items() if k in _TAGS})
            track.stream.disposition = source.disposition
        return track


class _Subtitles:
    def __init__(self, container: OutputContainer, source: Any) -> None:
        self.stream = container.add_stream_from_template(source)
        self._last = 0

    def packets(self, pieces: Pieces) -> Packets:
        """A line that is on screen when the recording starts is shown for the rest of its time."""
        packets = []
        for time, packet in pieces:
            assert isinstance(packet, av.Packet)
            tick = round(time / packet.time_base)
            early = max(self._last - tick, 0)
            if not early or (packet.duration or 0) > early:
                packet.pts = packet.dts = self._last = tick + early
                packet.duration, packet.stream = (packet.duration or 0) - early, self.stream
                packets.append(packet)
        return packets
