"""An analysis as rows: for the terminal and the report, and for CSV."""

from collections.abc import Iterator, Mapping, Sequence

from quatsal.analysis.tally import Figures
from quatsal.reporting.columns import Rows, aligned

_KEYS = ("share", "lift", "top_share", "top_first", "top_seconds")


def headline(found: Figures) -> str:
    size, shots = f"{found['width']}x{found['height']}", len(found["shots"])
    if found["duration"] is None:
        return size
    return f"{size}, {found['duration']:.1f} s, {shots:,} shot{'s' * (shots > 1)}"


def shot_title(number: int, shot: Figures) -> str:
    return f"Shot {number}, {shot['start']:.2f} to {shot['end']:.2f} s"


def area_rows(areas: Mapping[str, Figures], still: bool) -> Rows:
    top = ["Top peak"] if still else ["First on top", "Time on top"]
    rows = [["Area", "Share", "Lift", *top]]
    for name, area in areas.items():
        if still:
            top = ["yes" if area["top_share"] else "no"]
        else:
            first = "never" if area["top_first"] is None else f"{area['top_first']:.2f} s"
            top = [first, f"{area['top_seconds']:.2f} s"]
        rows.append([name, f"{area['share']:.1%}", f"{area['lift']:.1f}x", *top])
    return rows


def region_rows(shot: Figures) -> Rows:
    return [["Region", "Share", "X,Y,W,H"]] + [
        [str(number), f"{region['share']:.1%}", ",".join(map(str, region["box"]))]
        for number, region in enumerate(shot["regions"], 1)
    ]


def as_lines(found: Figures) -> Iterator[str]:
    """One input's tables. A video of one shot is not given twice."""
    still, shots = found["duration"] is None, found["shots"]
    yield f"{found['source']}: {headline(found)}"
    if found["areas"]:
        yield aligned(area_rows(found["areas"], still))
    for number, shot in enumerate(shots if len(shots) > 1 or not found["areas"] else [], 1):
        rows = area_rows(shot["areas"], still) if found["areas"] else region_rows(shot)
        if not still:
            yield f"\n{shot_title(number, shot)}"
        empty = "No area is timed for it." if found["areas"] else "Nothing stands out."
        yield aligned(rows) if rows[1:] else empty


def area_records(several: Sequence[Figures]) -> Iterator[dict[str, object]]:
    """Each area over a whole input and in each shot of a video; without areas, the regions."""
    for found in several:
        shots, still = found["shots"], found["duration"] is None
        whole = {"start": shots[0]["start"], "end": shots[-1]["end"], "areas": found["areas"]}
        stretches: list[tuple[int | None, Figures]] = [(None, whole)] if found["areas"] else []
        stretches += [] if still and found["areas"] else enumerate(shots, 1)
        for number, shot in stretches:
            regions = {f"region {n}": each for n, each in enumerate(shot.get("regions", ()), 1)}
            named = shot["areas"] if found["areas"] else regions or {"": {"box": [None] * 4}}
            for name, area in named.items():
                yield (
                    {"source": found["source"], "shot": None if still else number}
                    | {side: None if still else shot[side] for side in ("start", "end")}
                    | {"area": name}
                    | dict(zip(("x", "y", "width", "height"), area["box"], strict=True))
                    | {key: area.get(key) for key in _KEYS}
                )
