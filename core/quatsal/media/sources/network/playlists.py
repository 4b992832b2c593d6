"""HLS. FFmpeg follows the playlists, and everything that they name is fetched here."""

import io
import re
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import av

from quatsal.media.sources.base import SourceError
from quatsal.media.sources.decoding.tracks import Tracks
from quatsal.media.sources.network.download import Client, Download

_MAX_BYTES = 2**25
"""Of a playlist. That is about a week of short segments."""
_OPEN_SECONDS = 30.0
_VARIANT = re.compile(r"^#EXT-X-STREAM-INF:.*\n(?:#.*\n)*[^#].*", re.MULTILINE)
_SOUND_ONLY = re.compile(r'CODECS="(\s*(mp4a|ac-3|ec-3|opus|flac)[^,"]*,?)+"', re.IGNORECASE)


def is_playlist(download: Download) -> bool:
    return b"#EXTM3U" in download.peek(10)


class Playlist(Tracks):
    """The tracks of a playlist or, if it is a list of variants, of the best one."""

    def __init__(self, client: Client, first: Download, name: str, options: dict[str, str]) -> None:
        self._client, self._current = client, first
        self._stopped = self._breaks = False
        self.lost: list[str] = []
        options = options | {"http_persistent": "0", "http_multiple": "0"}
        try:
            super().__init__(
                self._playlist(first),
                name,
                format="hls",
                options=options,
                io_open=self._open,
                timeout=(_OPEN_SECONDS, None),
            )
        except SourceError as error:
            raise SourceError(f"{name}: {self.lost[0]}" if self.lost else str(error)) from None
        self.spliced = self._breaks

    def interrupt(self) -> None:
        self._stopped = True
        self._current.interrupt()

    def _open(self, url: str, flags: int, options: dict[str, str]) -> Any:
        """FFmpeg calls this, so a failure is an empty file and a line in `lost`."""
        if self._stopped:
            return io.BytesIO()
        try:
            self._current = download = Download(
                self._client,
                url.removeprefix("crypto+"),
                start=int(options.get("offset", 0)),
                end=int(options.get("end_offset", 0)) or None,
                lost=self.lost,
            )
            if url.startswith("crypto+"):
                return _decrypted(download, options["key"], options["iv"])
            return self._playlist(download) if is_playlist(download) else download
        except (SourceError, av.FFmpegError) as error:
            cause = self._client.cause_of(error)
            if cause not in self.lost:
                self.lost.append(cause)
            return io.BytesIO()

    def _playlist(self, download: Download) -> io.BytesIO:
        with closing(download):
            text = download.peek(_MAX_BYTES).decode("utf-8-sig", "replace")
        text = _one_variant("\n".join(filter(None, map(str.strip, text.splitlines()))))
        if target := re.search(r"#EXT-X-TARGETDURATION:(\d{1,4})", text):
            self.pause = float(target[1])
        self._breaks |= "#EXT-X-DISCONTINUITY\n" in text
        # FFmpeg is not told of redirections, so it gets whole addresses.
        text = re.sub(
            r'^[^#].*|(?<=URI=")[^"]*', lambda uri: urljoin(download.url, uri[0]), text, flags=re.M
        )
        return io.BytesIO(f"{text}\n".encode())


def _one_variant(text: str) -> str:
    """FFmpeg would fetch the start of every variant, and go on fetching them."""
    if not (variants := _VARIANT.findall(text)):
        return text

    def quality(variant: str) -> tuple[bool, int]:
        bandwidth = re.search(r"[:,]\s*BANDWIDTH=(\d{1,15})", variant)
        return not _SOUND_ONLY.search(variant), int(bandwidth[1]) if bandwidth else 0

    best, sounds = max(variants, key=quality), []
    if group := re.search(r'AUDIO=("[^"]*")', best):
        media = re.findall(r"^#EXT-X-MEDIA:.*TYPE=AUDIO.*", text, re.MULTILINE)
        sounds = [line for line in media if f"GROUP-ID={group[1]}" in line]
        sounds.sort(key=lambda line: "DEFAULT=YES" not in line)
    return "\n".join(["#EXTM3U", *sounds[:1], best])


def _decrypted(download: Download, key: str, iv: str) -> io.BytesIO:
    """A segment under AES-128. FFmpeg decrypts only what it opens by name."""
    with closing(download), tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "segment")
        file.write_bytes(b"".join(iter(download.read, b"")))
        options = {"key": key, "iv": iv, "raw_packet_size": "65536"}
        with av.open(f"crypto+file:{file}", "r", "data", options) as plain:
            return io.BytesIO(b"".join(map(bytes, plain.demux())))
