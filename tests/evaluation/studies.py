"""Small made-up studies with known answers."""

import numpy as np
from PIL import Image


def picture(path, size=(40, 30)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "grey").save(path)


def make_study(folder, images=8, decoy=False):
    """Three people look at a red square, in pictures of three shapes. Returns the squares' middles.

    With `decoy`, each picture also has a white square, at which nobody looks.
    """
    random, lines, middles = np.random.default_rng(1), ["image,x,y,subject"], {}
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(images):
        size = np.array([(128, 96), (96, 128), (160, 90)][number % 3])
        pixels = random.integers(100, 124, (size[1], size[0], 1), np.uint8).repeat(3, axis=2)
        x, y = middles[f"{number}.png"] = random.integers(12, size - 12)
        pixels[y - 4 : y + 4, x - 4 : x + 4] = (150, 96, 96)
        if decoy:
            left, top = (np.array([x, y]) + size // 2) % (size - 8)
            pixels[top : top + 8, left : left + 8] = 255
        Image.fromarray(pixels).save(folder / f"{number}.png")
        for subject, (across, down) in enumerate(random.normal((x, y), 2, (9, 2))):
            lines.append(f"{number}.png,{across:.1f},{down:.1f},s{subject % 3}")
    (folder / "fixations.csv").write_text("\n".join(lines) + "\n")
    return middles
