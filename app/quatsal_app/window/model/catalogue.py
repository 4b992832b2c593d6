"""The algorithms as the window lists them: in groups, and in plain words."""

from quatsal.registry import ALGORITHMS

QUESTIONS = {"qdct": "What stands out", "gaze": "Where people look"}
_GROUPS = {
    QUESTIONS["gaze"]: {"gaze": "Faces, text and action; fitted to eye tracking"},
    QUESTIONS["qdct"]: {
        "qdct": "Quick and even-handed; the default",
        "eigenpqft": "Much like QDCT, by the Fourier transform",
        "eigensr": "EigenPQFT, keener on rare detail",
        "pqft": "The first quaternion method",
    },
    "What stands out, channel by channel": {
        "dct": "QDCT with the colours taken apart",
        "pft": "PQFT with the colours taken apart",
        "sr": "The classic, as in OpenCV",
        "itti": "The 1998 model of early vision",
    },
    "What stands out, and its size": {
        "wss": "Busy patches, and how large they are",
        "dis": "The same, with another choice of size",
        "pss": "The slow original of these two",
    },
}
PLAIN = {name: entry.summary for name, entry in ALGORITHMS.items()} | {
    name: words for group in _GROUPS.values() for name, words in group.items()
}
"""What each is good for."""


def groups() -> dict[str, dict[str, tuple[str, str]]]:
    """Under each heading, the algorithms' names with their labels and descriptions."""
    others = [name for name in ALGORITHMS if not any(name in g for g in _GROUPS.values())]
    return {
        heading: {name: (ALGORITHMS[name].label, PLAIN[name]) for name in names}
        for heading, names in [*_GROUPS.items(), ("Others", others)]
        if names
    }
