"""One video file being written: pictures and sound in, packets out."""

import math
from fractions import Fraction
from typing import Any, cast

import av

from quatsal.files.outputs import Output
from quatsal.image.convert import MATRIX_TAGS, Matrix, planes_of, reformat, to_yuv420
from quatsal.image.picture import Size
from quatsal.media.encoding.companions import Companions
from quatsal.media.encoding.formats import Format
from quatsal.media.encoding.soundtrack import Pieces

MAX_SIDE = 8192
"""Larger pictures are scaled down, as players take no more."""

_BLACK = (16, 128, 128)
_GIF_TICKS = 2
"""Browsers slow a GIF down to 10 frames a second if it has a shorter delay than this."""
_SAMPLE = 128
"""A GIF's palette is chosen from this many pixels each way, as all of them take far longer."""


class Encoder:
    """The first frame decides the file's size and colours. Times are seconds from its start."""

    def __init__(
        self,
        output: Output,
        format: Format,
        first: av.VideoFrame,
        rate: float,
        companions: Companions,
    ) -> None:
        self._output, self._format, self._companions = output, format, companions
        self._gif = format.video == "gif"
        self._container = av.open(cast(Any, output), "w", format.muxer, dict(format.muxer_options))
        self._size = _file_size(first.width, first.height, even=not self._gif)
        self._matrix: Matrix = "bt601" if first.colorspace == MATRIX_TAGS["bt601"] else "bt709"
        self._video = self._add_video(rate)
        self._palette = _palette_filter(self._size, format.ticks) if self._gif else None
        self._held: list[av.Packet[Any]] = []
        self._tick: int | None = None
        self._interval = max(round(format.ticks / rate), _GIF_TICKS)

    def add(self, frame: av.VideoFrame, time: float, pieces: list[Pieces]) -> None:
        tick = round(time * self._format.ticks)
        if self._tick is not None:
            if self._gif and tick < self._tick + _GIF_TICKS:
                return
            tick = max(tick, self._tick + 1)
        frame = self._fitted(frame)
        frame.pts = self._tick = tick
        frame.time_base = Fraction(1, self._format.ticks)
        if self._palette is not None:
            self._palette.vpush(frame)
            frame = self._palette.vpull()
        self._held += self._video.encode(frame)
        self._write(pieces, time)

    def finish(self, pieces: list[Pieces]) -> None:
        try:
            self._held += self._video.encode(None)
            self._write(pieces, math.inf)
            seconds = ((self._tick or 0) + self._interval) / self._format.ticks
            self._container.mux(self._companions.finish(self._container, seconds))
            self._output.commit()
        finally:
            self._container.close()
        self._output.commit()

    def _write(self, pieces: list[Pieces], time: float) -> None:
        if (others := self._companions.packets(self._container, pieces, time)) is None:
            return
        packets, self._held = self._held, []
        for packet in packets:
            packet.duration = self._interval  # the next frame's time overrides it
        self._container.mux(packets + others)
        self._output.commit()

    def _add_video(self, rate: float) -> av.VideoStream:
        stream = self._container.add_stream(
            self._format.video,
            Fraction(rate).limit_denominator(1001),
            dict(self._format.video_options),
            time_base=Fraction(1, self._format.ticks),
        )
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = self._size
        codec.pix_fmt = "pal8" if self._gif else "yuv420p"
        codec.gop_size = min(max(round(5 * rate), 1), 250)
        if not self._gif:
            codec.colorspace = MATRIX_TAGS[self._matrix]
            codec.color_primaries = codec.color_trc = MATRIX_TAGS["bt709"]
            codec.color_range = av.video.reformatter.ColorRange.MPEG
        return stream

    def _fitted(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The frame at the file's size: an odd side repeats its edge, another shape gets bars."""
        width, height = self._size
        if (frame.width, frame.height) == self._size:
            if self._gif:
                return reformat(frame, "bgra", None)
            return to_yuv420(frame, self._matrix)
        odd = 0 <= width - frame.width <= 1 and 0 <= height - frame.height <= 1
        zoom = 1 if odd else min(width / frame.width, height / frame.height)
        inner = max(round(frame.width * zoom), 1), max(round(frame.height * zoom), 1)
        left, top = (width - inner[0]) // 4 * 2, (height - inner[1]) // 4 * 2
        canvas = av.VideoFrame(width, height, "yuv420p")
        canvas.colorspace = MATRIX_TAGS[self._matrix]
        sources = planes_of(to_yuv420(frame, self._matrix, inner))
        for target, source, black, step in zip(
            planes_of(canvas), sources, _BLACK, (1, 2, 2), strict=True
        ):
            rows, columns = source.shape
            target[:] = black
            target[top // step :, left // step :][:rows, :columns] = source
            if odd:
                target[:rows, columns:] = source[:, -1:]
                target[rows:] = target[rows - 1]
        return reformat(canvas, "bgra", None) if self._gif else canvas


def _file_size(width: int, height: int, *, even: bool) -> Size:
    zoom = min(MAX_SIDE / max(width, height), 1)
    width, height = max(round(width * zoom), 1), max(round(height * zoom), 1)
    return (width + width % 2, height + height % 2) if even else (width, height)


def _palette_filter(size: Size, ticks: int) -> av.filter.Graph:
    """Gives each frame its own palette, so that a GIF too is written as it goes."""
    graph = av.filter.Graph()
    source = graph.add_buffer(None, *size, format="bgra", time_base=Fraction(1, ticks))
    split = graph.add("split")
    sample = graph.add("scale", f"{min(size[0], _SAMPLE)}:{min(size[1], _SAMPLE)}:flags=neighbor")
    choose = graph.add("palettegen", "stats_mode=single")
    apply = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=4")
    source.link_to(split)
    split.link_to(apply, 0, 0)
    split.link_to(sample, 1, 0)
    sample.link_to(choose)
    choose.link_to(apply, 0, 1)
    apply.link_to(graph.add("buffersink"))
    graph.configure()
    return graph
