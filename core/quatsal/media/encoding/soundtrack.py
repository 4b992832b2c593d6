"""The sound of a recording: copied where the file allows, or else encoded anew."""

from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from quatsal.arrays import Floats
from quatsal.media.encoding.formats import Format
from quatsal.media.sound import Piece, Sound, decode

_RATE = 48_000
_BITS_PER_CHANNEL = 80_000
_LOWEST_MP3_RATE = 16_000
"""An MP4 takes no MP3 with fewer samples a second."""
_BROADCASTS = ("mpegts", "mpeg", "hls")
"""Their sound may change its rate midway. A file states the rate once, for AAC and in an MP4."""
_DRIFT = 0.03
"""Seconds by which sound may run early or late before samples are dropped or silence is added."""
_LEAD_IN = 0.1
"""Seconds of sound before the first frame that an MP4 keeps, unheard, to prime its decoder."""

Packets = list["av.Packet[Any]"]
Pieces = list[tuple[float, Piece]]


class SoundTrack:
    """Adds a track to `container`. `late` says that the recording starts without sound."""

    def __init__(
        self, container: OutputContainer, format: Format, sound: Sound, *, late: bool
    ) -> None:
        source = sound.stream
        self._indexed = format.indexed
        # An MP4 is not written until every track has begun, which takes encoded silence.
        self._needs_start = late and self._indexed
        codec = source.codec_context.codec if source else None
        slow = source is not None and source.sample_rate < _LOWEST_MP3_RATE
        self._broadcast = broadcast = (
            source is not None and source.container.format.name in _BROADCASTS
        )
        self._copying = (
            codec is not None
            and not self._needs_start
            and (format.copies is None or codec.canonical_name in format.copies)
            and codec.name in container.supported_codecs
            and not (self._indexed and codec.canonical_name == "mp3" and slow)
            and not (broadcast and (self._indexed or codec.canonical_name == "aac"))
        )
        self._layout = {1: "mono", 6: "5.1"}.get(sound.channels, "stereo")
        self.stream: Any
        if source and self._copying:
            self.stream = container.add_stream_from_template(source)
            # Raw AAC has a header in every packet, and files keep just one.
            bare = source.name != "aac" or source.codec_context.extradata
            self._repack = BitStreamFilterContext("null" if bare else "aac_adtstoasc", source)
        else:
            assert format.audio is not None
            bits = _BITS_PER_CHANNEL * av.AudioLayout(self._layout).nb_channels
            self.stream = container.add_stream(
                format.audio,
                _RATE,
                layout=self._layout,
                bit_rate=bits,
                time_base=Fraction(1, _RATE),
            )
        self._resampler = av.AudioResampler()
        self._resamples: object = None
        self._last: int | None = None
        self._samples = 0
        self._end: float | None = None

    def packets(self, pieces: Pieces) -> Packets:
        packets: Packets = []
        if self._needs_start:
            self._needs_start = False
            packets += self._silence(round(_LEAD_IN * _RATE))
        for time, piece in pieces:
            if isinstance(piece, av.AudioFrame):
                packets += self._encode(piece, time)
            elif self._copying:
                packets += self._copy(piece, time)
            elif time > -1:
                stamp = piece.pts or 0
                if self._broadcast and piece.pos is None and self._end is not None:
                    # It has no time of its own, and FFmpeg's guess goes by the first sample rate.
                    time = self._end
                for frame in decode(piece.stream.codec_context, piece):
                    # The decoder trims its priming from the front, and moves the time to match.
                    trimmed = 0 if frame.pts is None else (frame.pts - stamp) * piece.time_base
                    packets += self._encode(frame, time + float(trimmed))
                    self._end = time + frame.samples / frame.sample_rate
                    time += frame.samples / frame.sample_rate * (frame.pts is None)
        return packets

    def flush(self) -> Packets:
        return [] if self._copying else self.stream.encode(None)

    def _copy(self, packet: "av.Packet[Any]", time: float) -> Packets:
        tick = round(time / packet.time_base)
        earliest = -_LEAD_IN if self._indexed else -1e-4
        if time < earliest or (self._last is not None and tick <= self._last):
            return []
        packet.pts = packet.dts = self._last = tick
        time_base = packet.time_base
        packets = self._repack.filter(packet)
        for repacked in packets:
            repacked.stream, repacked.time_base = self.stream, time_base
        return packets

    def _encode(self, frame: av.AudioFrame, time: float) -> Packets:
        kind = frame.format.name, frame.layout.name, frame.sample_rate
        if kind != self._resamples:
            self._resamples, self._resampler = kind, av.AudioResampler("fltp", self._layout, _RATE)
        frame.pts = None
        blocks = [block.to_ndarray() for block in self._resampler.resample(frame)]
        if not blocks:
            return []
        gap = round(time * _RATE) - self._samples
        if self._samples and abs(gap) < _DRIFT * _RATE:
            gap = 0
        samples = np.concatenate(blocks, axis=1, dtype=np.float32)[:, max(-gap, 0) :]
        return self._silence(gap) + self._append(samples)

    def _silence(self, count: int) -> Packets:
        second = np.zeros((self.stream.channels, min(max(count, 0), _RATE)), np.float32)
        return [
            p for done in range(0, count, _RATE) for p in self._append(second[:, : count - done])
        ]

    def _append(self, samples: Floats) -> Packets:
        if not samples.size:
            return []
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", self._layout)
        frame.sample_rate, frame.time_base, frame.pts = _RATE, Fraction(1, _RATE), self._samples
        self._samples += frame.samples
        return self.stream.encode(frame)
