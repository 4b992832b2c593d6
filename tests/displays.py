"""Synthetic pictures with known answers. All are BGR uint8, 640x480."""

import io

import av
import cv2
import numpy as np

POP_OUTS = ("color", "orientation", "motion")


def pop_out(kind, seed):
    """35 jittered bars on grey, one of which differs.

    Returns a list of (frame, time), of one still unless the target moves, and the target's centre.
    """
    random = np.random.default_rng(seed)
    centres = np.array([(80 + 80 * x, 80 + 80 * y) for x in range(7) for y in range(5)], float)
    centres += random.uniform(-10, 10, centres.shape)
    target = random.integers(len(centres))
    angle = np.pi / 2 * random.integers(2)
    frames = []
    for time in np.arange(10) / 30 if kind == "motion" else [None]:
        frame = np.full((480, 640, 3), 128, np.uint8)
        for index, centre in enumerate(centres):
            odd = kind if index == target else None
            turn = angle + (np.pi / 2 if odd == "orientation" else 0)
            arm = 20 * np.array([np.cos(turn), np.sin(turn)])
            middle = np.add(centre, ((time - 0.3) * 60 if odd == "motion" else 0, 0))
            ends = [np.rint(16 * (middle + side * arm)).astype(int).tolist() for side in (-1, 1)]
            color = (20, 30, 190) if odd == "color" else (30, 110, 20)
            cv2.line(frame, *ends, color, 10, cv2.LINE_AA, 4)
        frames.append((frame, time))
    return frames, centres[target]


def miss(detector, kind, seed):
    """How many pixels the top peak lies from the target of a `pop_out`; within 40 is a hit."""
    frames, target = pop_out(kind, seed)
    detector.reset()
    results = [detector(frame, time=time) for frame, time in frames]
    return np.hypot(*(results[-1].peaks(1)[0][:2] - target))


def texture(seed, width=640, height=480):
    """Coloured clouds and blocks, with about the spectrum of a photograph."""
    random = np.random.default_rng(seed)
    picture = np.zeros((height, width, 3), np.float32)
    for side in (160, 80, 40, 20, 10):
        shape = height // side + 2, width // side + 2
        noise = random.normal(size=(*shape, 1)) + 0.4 * random.normal(size=(*shape, 3))
        picture += side**0.3 * cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    picture = np.clip(128 + 40 * picture / picture.std(), 0, 255).astype(np.uint8)
    for _ in range(width * height // 30000):
        corner = random.integers((width, height))
        far = corner + random.integers(15, 70, 2)
        cv2.rectangle(
            picture, corner.tolist(), far.tolist(), random.uniform(0, 255, 3).tolist(), -1
        )
    return picture


def with_noise(picture, sigma, random):
    noise = random.standard_normal(picture.shape, np.float32) * sigma
    return np.clip(picture + noise + 0.5, 0, 255).astype(np.uint8)


def wall(seed, codec=None, count=1):
    """Frames of a blank, vignetted wall with sensor noise, raw or through "jpeg" or "h264"."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[-1:1:480j, -1:1:640j]
    paint = random.uniform(90, 200) + random.uniform(-15, 15, 3)
    clean = (1 - 0.18 * (x * x + y * y))[..., None] * paint
    frames = [with_noise(clean, 4, random) for _ in range(count)]
    if codec == "jpeg":
        quality = [cv2.IMWRITE_JPEG_QUALITY, 60]
        return [cv2.imdecode(cv2.imencode(".jpg", f, quality)[1], cv2.IMREAD_COLOR) for f in frames]
    if codec == "h264":
        file = io.BytesIO()
        with av.open(file, "w", "h264") as out:
            stream = out.add_stream("libx264", 30, {"crf": "28", "preset": "veryfast"})
            stream.width, stream.height = 640, 480
            for frame in [*(av.VideoFrame.from_ndarray(f, "bgr24") for f in frames), None]:
                out.mux(stream.encode(frame))
        file.seek(0)
        with av.open(file, "r") as source:
            return [frame.to_ndarray(format="bgr24") for frame in source.decode()]
    return frames
