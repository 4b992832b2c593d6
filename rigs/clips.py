"""Small videos with known answers, written and read back with PyAV alone."""

from fractions import Fraction

import av
import numpy as np

SIZE = 96, 64
_BITS = 8


def numbered(index, size=SIZE):
    """A picture that spells `index` in black and white stripes, which survive any codec."""
    bits = np.array([index >> bit & 1 for bit in range(_BITS)], np.uint8) * 255
    row = bits[np.arange(size[0]) * _BITS // size[0]]
    return np.ascontiguousarray(np.broadcast_to(row[None, :, None], (size[1], size[0], 3)))


def number_of(image):
    row = image[len(image) // 2].mean(axis=-1)
    centers = ((np.arange(_BITS) + 0.5) * len(row) / _BITS).astype(int)
    return sum(1 << bit for bit, value in enumerate(row[centers]) if value > 127)


def spot(x, y, size=(192, 144)):
    """A red square on grey."""
    image = np.full((size[1], size[0], 3), 120, np.uint8)
    image[y - 6 : y + 6, x - 6 : x + 6] = 30, 30, 230
    return image


def write_video(
    path, pictures=30, *, rate=10, times=None, codec="libx264", pix_fmt="yuv420p", options=None,
    muxer=None, sound=None, beep=1.0, sound_span=None, sound_rate=48_000, prepare=None,
):  # fmt: skip
    """`pictures` is a count of numbered ones, BGR arrays or FFmpeg frames. `sound` names a codec
    for a track that is silent but for a tone at `beep` seconds."""
    if isinstance(pictures, int):
        pictures = [numbered(index) for index in range(pictures)]
    frames = [
        av.VideoFrame.from_ndarray(p, "bgr24") if isinstance(p, np.ndarray) else p for p in pictures
    ]
    tick = Fraction(1, 1000) if times else 1 / Fraction(rate)
    times = times or [index / rate for index in range(len(frames))]
    with av.open(f"file:{path}", "w", options=muxer or {}) as container:
        video = container.add_stream(codec, rate, options or {}, time_base=tick)
        video.width, video.height, video.pix_fmt = frames[0].width, frames[0].height, pix_fmt
        video.codec_context.gop_size = 10
        if prepare:
            prepare(video)
        audio = sound and container.add_stream(sound, sound_rate, layout="mono")
        packets = []
        for frame, time in zip(frames, times, strict=True):
            frame.pts, frame.time_base = round(time / tick), tick
            packets += video.encode(frame)
        packets += video.encode(None)
        if audio:
            span = sound_span or (times[0], times[-1] + 1 / rate)
            packets += audio.encode(tone(*span, beep)) + audio.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def tone(start, end, beep):
    clock = np.arange(round(start * 48_000), round(end * 48_000))
    wave = np.sin(clock * 0.13) * 0.8 * (clock >= beep * 48_000) * (clock < (beep + 0.1) * 48_000)
    block = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
    block.sample_rate, block.time_base, block.pts = 48_000, Fraction(1, 48_000), int(clock[0])
    return block


def read_video(path):
    """The times and BGR pictures of a file."""
    with av.open(f"file:{path}") as container:
        frames = list(container.decode(video=0))
    return [f.time for f in frames], [f.to_ndarray(format="bgr24", threads=1) for f in frames]


def beeps(path):
    """When each tone starts."""
    loud = []
    with av.open(f"file:{path}") as container:
        for frame in container.decode(audio=0):
            samples = np.abs(frame.to_ndarray()[0].astype(float))
            limit = 0.3 * (32768 if frame.format.name.startswith("s16") else 1)
            loud += list(frame.time + np.flatnonzero(samples > limit) / frame.sample_rate)
    return [time for time, before in zip(loud, [-9, *loud], strict=False) if time > before + 0.05]


def codecs(path):
    with av.open(f"file:{path}") as container:
        return [stream.codec_context.codec.canonical_name for stream in container.streams]
