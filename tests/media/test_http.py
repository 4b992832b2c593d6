"""Cameras, files and playlists on web servers, with the habits that real ones have."""

import hashlib
import itertools
import re
import shutil
import time
from base64 import b64encode

import pytest

from quatsal import open_source
from quatsal.media.sources import live
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.network import download
from quatsal.media.sources.network.webcams import jpegs
from rigs.clips import number_of, numbered, write_video
from rigs.doubles import http_server, jpeg, self_signed

PART = b"Content-Type: image/jpeg\r\n\r\n%s\r\n"


def numbers(address, count=None, **options):
    with open_source(address, **options) as source:
        source.backlog = 10**7
        frames = list(itertools.islice(iter(source.read, None), count))
        return [number_of(frame.image) for frame in frames], source.problems


@pytest.mark.parametrize(
    "form", [b"--next\r\n--next\r\n" + PART, PART + b"--next\r\n", b"other\n" + PART, b"%s"]
)
def test_motion_jpeg_plays_whatever_lies_between_its_pictures(http, form):
    http.pages["cam"] = lambda handler: handler.send_stream(lambda data: form % data)
    assert numbers(f"http://{http.address}/cam", 3) == ([1, 2, 3], [])


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_a_picture_ends_at_its_own_end_and_not_at_its_thumbnails(size):
    whole = [jpeg(1, comment=jpeg(9)), jpeg(2, progressive=True), jpeg(3, restart_marker_rows=1)]
    data = b"--a\r\n".join([whole[0], jpeg(8)[:-20], *whole[1:]])
    assert list(jpegs(data[at : at + size] for at in range(0, len(data), size))) == whole


def test_a_multipart_answer_without_pictures_is_refused(http):
    http.pages["cam"] = lambda handler: handler.send_stream(lambda data: b"--next\r\n" * 9000)
    with pytest.raises(SourceError, match="not a video"):
        open_source(f"http://{http.address}/cam")


@pytest.mark.parametrize(("name", "kind"), [("a.jpg", "text/plain"), ("a.cgi", "image/jpeg")])
def test_a_snapshot_is_one_frame_or_with_a_rate_a_camera(http, name, kind):
    http.pages[name] = lambda handler: handler.answer(body=jpeg(len(http.asked)), Content_Type=kind)
    assert numbers(f"http://{http.address}/{name}") == ([1], [])
    started = time.perf_counter()
    assert numbers(f"http://{http.address}/{name}", 5, rate=20) == ([2, 3, 4, 5, 6], [])
    assert time.perf_counter() - started >= 4 / 20


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_a_login_is_given_in_the_form_asked_for(http, scheme):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def guarded(handler):
        given.append(header := handler.headers.get("Authorization", ""))
        digest = md5(md5("me", "cam", "a@b c"), "once", md5("GET", "/cam"))
        if (b64encode(b"me:a@b c").decode() if scheme == "Basic" else digest) in header:
            return handler.send_stream()
        return handler.answer(401, WWW_Authenticate=f'{scheme} realm="cam", nonce="once"')

    given, http.pages["cam"] = [], guarded
    assert numbers(f"http://me:a@b%20c@{http.address}/cam", 1) == ([1], [])
    assert all(header.startswith(scheme) for header in given if header)
    with pytest.raises(SourceError, match="401"):
        open_source(f"http://me:wrong@{http.address}/cam")


@pytest.mark.parametrize("ranges", [False, True])
@pytest.mark.parametrize("stall", [0, 30])
def test_a_file_that_stalls_or_breaks_off_is_resumed(http, tmp_path, monkeypatch, ranges, stall):
    def flaky(handler):
        first = len(http.asked) == 1
        handler.send_file("a.mkv", size // 2 if first else None)
        http.done.wait(stall * first)

    monkeypatch.setattr(live, "START_SECONDS", 0.3)
    size = write_video(tmp_path / "a.mkv", 60).stat().st_size
    http.pages["a.mkv"], http.ranges = flaky, ranges
    assert numbers(f"http://{http.address}/a.mkv") == ([*range(60)], [])


@pytest.mark.parametrize(("name", "problem"), [("a.mkv", "cut off"), ("a.ts", "missing")])
def test_a_file_that_never_comes_whole_says_so(http, tmp_path, monkeypatch, name, problem):
    monkeypatch.setattr(download, "RESUME_SECONDS", 0.1)
    size = write_video(tmp_path / name, 60).stat().st_size
    http.pages[name] = lambda handler: handler.send_file(name, size * 3 // 4)
    got, problems = numbers(f"http://{http.address}/{name}")
    assert got[:20] == [*range(20)]
    assert problem in problems[-1]


def test_a_file_on_a_server_with_ranges_can_be_sought(http, tmp_path):
    http.ranges = True
    write_video(tmp_path / "a.mp4", 40)
    with open_source(f"http://{http.address}/a.mp4") as source:
        source.seek(2.5)
        assert [number_of(frame.image) for frame in source] == [*range(25, 40)]


def write_playlist(path, first=0, **muxer):
    """Three segments of ten frames each, numbered from `first`."""
    muxer |= {"hls_time": "1", "hls_playlist_type": "vod"}
    pictures = [numbered(first + index) for index in range(30)]
    return write_video(path, pictures, muxer=muxer, options={"sc_threshold": "0"})


@pytest.mark.parametrize("kind", ["plain", "ranges", "fmp4", "encrypted", "moved"])
def test_a_playlist_plays_and_seeks(http, tmp_path, kind):
    (folder := tmp_path / "film").mkdir()
    (folder / "key").write_bytes(bytes(range(16)))
    (folder / "keys").write_text(f"key\n{folder / 'key'}\n")
    muxer = {
        "ranges": {"hls_flags": "single_file"},
        "fmp4": {"hls_segment_type": "fmp4"},
        "encrypted": {"hls_key_info_file": str(folder / "keys")},
    }
    write_playlist(folder / "a.m3u8", **muxer.get(kind, {}))
    http.ranges = kind == "ranges"
    http.pages["watch"] = lambda handler: handler.answer(302, Location="/film/a.m3u8")
    address = f"http://{http.address}/{'watch' if kind == 'moved' else 'film/a.m3u8'}"
    with open_source(address) as source:
        assert [number_of(frame.image) for frame in source] == [*range(30)]
        source.seek(1.45)
        assert number_of(next(source).image) == 14


def test_only_the_best_variant_is_fetched(http, tmp_path):
    write_playlist(tmp_path / "best.m3u8", 100)
    (tmp_path / "all.m3u8").write_text(
        "#EXTM3U\r\n#EXT-X-STREAM-INF:AVERAGE-BANDWIDTH=99,BANDWIDTH=100\r\nlow.m3u8\r\n\r\n"
        '#EXT-X-STREAM-INF:BANDWIDTH=900,CODECS="avc1.64001f,mp4a.40.2"\r\nbest.m3u8\r\n'
        '#EXT-X-STREAM-INF:BANDWIDTH=999,CODECS="mp4a.40.2"\r\nradio.m3u8\r\n'
    )
    assert numbers(f"http://{http.address}/all.m3u8") == ([*range(100, 130)], [])
    assert http.asked == ["all.m3u8", "best.m3u8", "best0.ts", "best1.ts", "best2.ts"]


def test_a_playlist_with_a_break_in_its_times_or_a_segment_missing(http, tmp_path):
    first, second = (write_playlist(tmp_path / f"{n}_.m3u8", n).read_text() for n in (0, 30))
    rest = "#EXT-X-DISCONTINUITY\n" + second[second.index("#EXTINF") :]
    (tmp_path / "a.m3u8").write_text(first.replace("#EXT-X-ENDLIST\n", rest))
    with open_source(f"http://{http.address}/a.m3u8") as source:
        source.seek(4.2)
        assert [number_of(frame.image) for frame in source] == [*range(42, 60)]
    (tmp_path / "0_1.ts").unlink()
    got, problems = numbers(f"http://{http.address}/0_.m3u8")
    assert got == [*range(10), *range(20, 30)]
    assert "404" in problems[-1]


def test_a_live_playlist_is_played_at_its_pace(http, tmp_path):
    text = write_playlist(tmp_path / "a.m3u8").read_text()
    (tmp_path / "a.m3u8").write_text(re.sub("#EXT-X-(ENDLIST|PLAYLIST-TYPE).*\n", "", text))
    started = time.perf_counter()
    assert numbers(f"http://{http.address}/a.m3u8", 5) == ([*range(5)], [])
    assert time.perf_counter() - started > 0.3


def test_a_playlist_cannot_name_a_file_on_this_machine(http, tmp_path):
    playlist = write_playlist(tmp_path / "a.m3u8")
    playlist.write_text(re.sub(r"a\d\.ts", rf"file:{tmp_path}/\g<0>", playlist.read_text()))
    with pytest.raises(SourceError):
        open_source(f"http://{http.address}/a.m3u8")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make certificates")
def test_every_server_that_a_playlist_names_must_be_trusted(tmp_path, monkeypatch):
    ours, theirs = (self_signed(tmp_path / name) for name in ("ours.pem", "theirs.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(ours))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    text = write_playlist(tmp_path / "a.m3u8").read_text()
    with http_server(tmp_path, ours) as trusted, http_server(tmp_path, theirs) as stranger:
        elsewhere = re.sub(r"a\d\.ts", rf"https://{stranger.address}/\g<0>", text)
        (tmp_path / "b.m3u8").write_text(elsewhere)
        assert numbers(f"https://{trusted.address}/a.m3u8") == ([*range(30)], [])
        for address in f"{trusted.address}/b.m3u8", f"{stranger.address}/a.m3u8":
            with pytest.raises(SourceError, match="certificate"):
                open_source(f"https://{address}")
        assert not stranger.asked
