"""Video files are shown as a player shows them, and damage is survived and reported."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from quatsal import Detector, open_source
from quatsal.image.yuv import YuvImage
from quatsal.media.sources.base import SourceError, SourceWarning
from rigs.clips import number_of, numbered, spot, tone, write_video

BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
ORANGE = np.array([0.9, 0.5, 0.1])


def frames_of(path):
    with open_source(path) as source:
        return list(source)


def flat_video(path, rgb, shares, *, bits=8, full=False, size=(64, 48), **tags):
    """One colour, coded by the equations of the standard and not by FFmpeg's scaler."""
    red, blue = shares
    luma = rgb @ np.array([red, 1 - red - blue, blue])
    signal = np.array([luma, (rgb[2] - luma) / (2 - 2 * blue), (rgb[0] - luma) / (2 - 2 * red)])
    codes = signal * (255 if full else (219, 224, 224)) + (0 if full else 16, 128, 128)
    format = "yuv420p" if bits == 8 else "yuv420p10le"
    frame = av.VideoFrame(*size, format)
    for plane, code in zip(frame.planes, codes, strict=True):
        np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16)[:] = round(
            code * 2 ** (bits - 8)
        )

    def tag(stream):
        for name, value in (tags | {"color_range": 1 + full}).items():
            setattr(stream.codec_context, name, value)

    return write_video(path, [frame], pix_fmt=format, options={"qp": "1"}, prepare=tag)


def color_of(path):
    return frames_of(path)[0].image[20, 20, ::-1].tolist()


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("shares", "tag"), [(BT601, 6), (BT709, 1)])
def test_matrices_ranges_and_depths(tmp_path, shares, tag, full, bits):
    path = flat_video(tmp_path / "a.mp4", ORANGE, shares, bits=bits, full=full, colorspace=tag)
    assert color_of(path) == pytest.approx(ORANGE * 255, abs=4)
    picture = frames_of(path)[0].picture
    codes = [plane[9, 9] / 255 for plane in picture.planes]
    assert picture.to_rgb @ [*codes, 1] == pytest.approx(ORANGE, abs=0.012)


@pytest.mark.parametrize(("shares", "size"), [(BT601, (640, 480)), (BT709, (1280, 720))])
def test_untagged_video_is_judged_by_its_size(tmp_path, shares, size):
    path = flat_video(tmp_path / "a.mp4", ORANGE, shares, size=size)
    assert color_of(path) == pytest.approx(ORANGE * 255, abs=4)


def pq(light):
    power = (light * 203 / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(light):
    shown = light * 203 / 1000
    scene = shown * (shown @ [0.2627, 0.678, 0.0593]) ** (1 / 1.2 - 1)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(("encode", "tag"), [(pq, 16), (hlg, 18)])
def test_hdr_keeps_its_colours_and_its_highlights(tmp_path, encode, tag):
    def shown(light):
        tags = {"colorspace": 9, "color_primaries": 9, "color_trc": tag}
        return color_of(flat_video(tmp_path / "a.mp4", encode(light), BT2020, bits=10, **tags))

    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    brick = np.array([0.7, 0.3, 0.2])
    assert shown(to_bt2020 @ brick**2.4) == pytest.approx(brick * 255, abs=13)
    white, twice, four_times = (shown(np.full(3, light))[1] for light in (1.0, 2.0, 4.0))
    assert 215 < white < twice < four_times < 255


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirroring(tmp_path, turns, mirrored):
    stored = spot(30, 20)
    path = write_video(
        tmp_path / "a.mp4",
        [stored] * 2,
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    expected = np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    for frame in frames_of(path):
        assert np.abs(frame.image.astype(int) - expected).max(axis=2).clip(60).mean() < 60.01


def test_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert frames_of(write_video(tmp_path / "a.mp4", 1, prepare=widen))[0].size == (144, 64)


def test_ordinary_video_stays_yuv_and_cannot_be_drawn_on_in_place(tmp_path):
    picture = frames_of(write_video(tmp_path / "a.mp4", 1))[0].picture
    assert isinstance(picture, YuvImage)
    assert not any(plane.flags.writeable for plane in picture.planes)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_variable_rate_and_a_late_start(tmp_path, suffix):
    times = np.cumsum([0, *np.random.default_rng(1).integers(10, 200, 29)]) / 1000
    with open_source(write_video(tmp_path / f"a{suffix}", times=list(times + 10))) as source:
        assert [frame.time for frame in source] == pytest.approx(times, abs=1e-3)
        assert source.duration == pytest.approx(times[-1], abs=0.25)
        source.seek(times[17], count=True)
        assert next(source).index == 17


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".flv", ".h264"])
def test_seeking_lands_on_the_very_frame(tmp_path, suffix):
    with open_source(write_video(tmp_path / f"a{suffix}", 35, rate=25)) as source:
        times = [frame.time for frame in source]
        assert times == pytest.approx(np.arange(35) / 25, abs=1e-3)
        for index in 34, 9, 10, 21, 1, 0:
            source.seek(times[index])
            assert [number_of(frame.image) for frame in source] == [*range(index, 35)]


def test_joined_broadcasts_keep_rising_times_through_a_change_of_size(tmp_path):
    small = write_video(tmp_path / "a.ts", 20).read_bytes()
    large = write_video(tmp_path / "b.ts", [numbered(i, (192, 96)) for i in range(20, 30)])
    large.write_bytes(small + large.read_bytes())
    with open_source(large) as source:
        frames = list(iter(source.read, None))
    assert [number_of(frame.image) for frame in frames] == [*range(30)]
    assert [frame.time for frame in frames] == pytest.approx(np.arange(30) / 10)
    assert (frames[0].size, frames[-1].size) == ((96, 64), (192, 96))


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_transparency_in_webm_is_laid_over_grey(tmp_path, codec):
    pixels = np.zeros((64, 96, 4), np.uint8)
    pixels[..., 1] = 255  # green, where nobody should see it
    pixels[16:48, 16:48] = 0, 0, 255, 255
    frames = [av.VideoFrame.from_ndarray(pixels, "bgra") for _ in range(14)]
    path = tmp_path / "a.webm"
    write_video(path, frames, codec=codec, pix_fmt="yuva420p", options={"auto-alt-ref": "0"})
    with open_source(path) as source:
        for time in 0, 1.2, 0.3:
            source.seek(time)
            image = next(source).image
            assert image[32, 80] == pytest.approx([128] * 3, abs=3)
            assert image[32, 32] == pytest.approx([0, 0, 255], abs=8)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(("codec", "suffix"), [("libx264", ".mp4"), ("mpeg2video", ".ts")])
def test_interlaced_video_shows_the_first_field_of_each_frame_whole(tmp_path, codec, suffix, first):
    def bar(field):
        image = np.full((64, 320, 3), 30, np.uint8)
        image[:, 10 * field : 10 * field + 16] = 220
        return image

    woven = [bar(2 * index) for index in range(14)]
    for index, image in enumerate(woven):
        image[1 - first :: 2] = bar(2 * index + 1)[1 - first :: 2]
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(width=320, height=64, format="bgr24", time_base=Fraction(1, 25)),
        graph.add("setfield", ("tff", "bff")[first]),
        graph.add("format", "yuv420p"),
        graph.add("buffersink"),
    ).configure()
    marked = [graph.vpush(av.VideoFrame.from_ndarray(p, "bgr24")) or graph.vpull() for p in woven]
    options = {"flags": "+ildct+ilme", "b": "9M"}
    path = write_video(tmp_path / f"a{suffix}", marked, rate=25, codec=codec, options=options)
    with open_source(path) as source:
        frames = list(source)
        source.seek(0.48)
        assert np.array_equal(next(source).image, frames[12].image)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(14) / 25)
    for index, frame in enumerate(frames[1:-1], 1):
        assert np.abs(frame.image.astype(int) - bar(2 * index)).max() < 60  # combing is 190


def deep_video(path, pictures, stored, format="gray16le"):
    frames = [av.VideoFrame.from_ndarray(p.astype(np.uint16), format) for p in pictures]
    return write_video(path, frames, codec="ffv1", pix_fmt=stored)


@pytest.mark.parametrize(("stored", "warmer"), [("gray16le", 90), ("gray12le", 900)])
def test_a_thermal_video_shows_what_is_warm_at_steady_levels(tmp_path, stored, warmer):
    scenes = np.random.default_rng(0).normal(29_500, warmer / 40, (6, 120, 160))
    for index, scene in enumerate(scenes):
        scene[25:35, 115:125] += warmer + index * warmer / 50
    frames = frames_of(deep_video(tmp_path / "a.mkv", scenes, stored))
    for frame in frames:
        assert Detector()(frame.picture).peaks(1)[0][:2] == pytest.approx((120, 30), abs=6)
        assert frame.image[30, 120, 0] > frame.image[90, 40, 0] + 60
    assert np.ptp([frame.image[60:].mean() for frame in frames]) < 1


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("stored", ["gray16le", "gbrp16le"])
def test_a_sensors_counts_look_like_the_same_picture_in_8_bits(tmp_path, stored, bits):
    picture = np.random.default_rng(0).integers(10, 250, (48, 64, 3))
    grey = stored == "gray16le"
    picture = picture[..., :1] if grey else picture
    counts = np.round(picture.squeeze() / 255 * (2**bits - 1))
    path = deep_video(tmp_path / "a.mkv", [counts], stored, stored if grey else "bgr48le")
    assert np.abs(frames_of(path)[0].image - picture).max() <= 1


def noisy(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 64, 96, 3), np.uint8))


@pytest.mark.parametrize(("suffix", "muxer"), [(".mp4", {"movflags": "faststart"}), (".mkv", {})])
def test_a_truncated_video_gives_its_start_and_says_where_it_ends(tmp_path, suffix, muxer):
    path = write_video(tmp_path / f"a{suffix}", noisy(40), muxer=muxer, sound="aac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(SourceWarning, match=r"cut off at [12]\.\d\d s of 4") as caught:
        assert 15 <= len(frames_of(path)) <= 22
    assert len(caught) == 1


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_damage_in_the_middle_is_passed_over_and_reported(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", noisy(40))
    data, middle = bytearray(path.read_bytes()), path.stat().st_size // 2
    data[middle : middle + 9000] = bytes(9000)
    path.write_bytes(data)
    with pytest.warns(SourceWarning, match=r"damaged at [12]\.\d\d s"):
        frames = frames_of(path)
    assert len(frames) > 30
    assert frames[-1].time == pytest.approx(3.9)


def test_files_without_video_are_refused(tmp_path):
    (tmp_path / "empty.mp4").touch()
    Image.fromarray(numbered(1)).save(tmp_path / "slides.pdf")
    (tmp_path / "notes.txt").write_text("Not a film.\n" * 500)
    (tmp_path / "cut.mp4").write_bytes(write_video(tmp_path / "a.mp4").read_bytes()[:900])
    with av.open(tmp_path / "song.m4a", "w") as container:
        audio = container.add_stream("aac", 48_000, layout="mono")
        container.mux(audio.encode(tone(0, 0.2, 0)) + audio.encode(None))
    causes = {
        "empty.mp4": "empty",
        "notes.txt": "not a video",
        "cut.mp4": "cut off",
        "song.m4a": "no video",
        "slides.pdf": "a document.*export",
    }
    for name, cause in causes.items():
        with pytest.raises(SourceError, match=f"{name}: .*{cause}"):
            open_source(tmp_path / name)


def test_a_frame_past_the_size_limit_is_refused(tmp_path):
    path = write_video(tmp_path / "a.avi", 1, codec="rawvideo")
    size = struct.pack("<II", 96, 64)
    path.write_bytes(path.read_bytes().replace(size, struct.pack("<II", 15_000, 12_000)))
    with pytest.raises(SourceError, match="150 megapixels"):
        open_source(path)


@pytest.mark.parametrize(
    ("name", "size", "count"),
    [
        ("bbb_800x640_768kbps_30fps_avc_2b_firstpts_10_sec.mp4", (1137, 640), 120),
        ("bear-vp9-odd-dimensions.webm", (161, 121), 30),
        ("bt601.mov", (640, 428), 30),
        ("hlg10-color-test.mp4", (1920, 1080), 9),
        ("internal_emulator_transformer_output_270_rotated.mp4", (720, 1280), 149),
        ("roadtrip-vp92-10bit.webm", (426, 240), 72),
        ("sample.mp4", (1080, 720), 30),
        ("sample_android_slow_motion.mp4", (1280, 720), 7),
        ("sample_av1.mp4", (1080, 720), 30),
        ("sample_with_htc_rotation_track_name.mkv", (1080, 720), 30),
    ],
)
def test_the_sample_files(data, name, size, count):
    path = data / "formats" / "video" / name
    with open_source(path) as source:
        first = next(source)
        assert (first.size, first.time, 1 + sum(1 for _ in source)) == (size, 0, count)
    if name.startswith("hlg"):
        # A colour chart, whose patches are pale if the tone curve is ignored.
        assert cv2.cvtColor(first.image, cv2.COLOR_BGR2HSV)[390:430, 250:800, 1].max() > 190
        return
    # OpenCV turns a picture upright too, but has no AV1 decoder: that file is sample.mp4 again.
    expected = cv2.VideoCapture(str(path).replace("_av1", "")).read()[1]
    assert np.abs(cv2.resize(expected, size).astype(int) - first.image).mean() < 5
