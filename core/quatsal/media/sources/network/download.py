"""Bytes over HTTP, as a file that FFmpeg can read.

FFmpeg's own client checks no certificate for the segments of a playlist, and cannot be
interrupted. Its errors, like those of `requests`, quote the address, so none is passed on.
"""

import ssl
import threading
from contextlib import suppress
from http.client import responses
from time import perf_counter
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from quatsal.media.sources import live
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.decoding.tracks import INSECURE

RESUME_SECONDS = 15.0
"""How long to go on asking for the rest of a file."""
_CONNECT_SECONDS = 5.0
_CHUNK = 2**18
_FAILURES = (OSError, ValueError, urllib3.exceptions.HTTPError)


class RefusedError(SourceError):
    """An answer that asking again will not change."""


class _Interrupt(KeyboardInterrupt, Exception):
    """Ctrl-C, in a form that PyAV carries through FFmpeg."""


class Client:
    """Requests on behalf of one address. Its login goes only to that server, and only if asked."""

    def __init__(self, address: str, name: str) -> None:
        self.name = name
        try:
            parts = urlsplit(address)
        except ValueError:
            raise RefusedError(f"{name}: not a valid address") from None
        self._host = parts.netloc.rpartition("@")[2]
        self.url = parts._replace(netloc=self._host).geturl()
        self._login = unquote(parts.username or ""), unquote(parts.password or "")
        self._auth: AuthBase | None = None
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": "quatsal", "Accept-Encoding": "identity"})
        trusted = ssl.get_default_verify_paths()
        self._verify = trusted.cafile or trusted.capath or True

    def get(self, url: str, headers: dict[str, str], patience: float) -> requests.Response:
        try:
            response = self._send(url, headers, patience)
            asked = response.status_code == 401 and self._is_ours(response.url)
            if asked and any(self._login) and self._auth is None:
                response.close()
                digest = "digest" in response.headers.get("WWW-Authenticate", "").lower()
                basic = HTTPBasicAuth(*(part.encode() for part in self._login))
                self._auth = HTTPDigestAuth(*self._login) if digest else basic
                response = self._send(response.url, headers, patience)
        except requests.exceptions.SSLError:
            raise RefusedError(f"{self.name}: {INSECURE}") from None
        except _FAILURES as error:
            raise SourceError(f"{self.name}: {self.cause_of(error)}") from None
        if not response.ok:
            response.close()
            failure = RefusedError if response.status_code < 500 else SourceError
            reason = responses.get(response.status_code, "")
            raise failure(f"{self.name}: the server answered {response.status_code} {reason}")
        return response

    def cause_of(self, error: BaseException) -> str:
        """In a few words, without the address."""
        if isinstance(error, SourceError):
            return str(error).removeprefix(f"{self.name}: ")
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, TimeoutError):
                return "no answer in time"
            if isinstance(cause, OSError) and cause.strerror:
                return cause.strerror
            cause = cause.__cause__ or cause.__context__
        return "not a valid address" if isinstance(error, ValueError) else "the connection was lost"

    def _send(self, url: str, headers: dict[str, str], patience: float) -> requests.Response:
        auth, timeout = self._auth if self._is_ours(url) else None, (_CONNECT_SECONDS, patience)
        return self._session.get(
            url, headers=headers, auth=auth, timeout=timeout, stream=True, verify=self._verify
        )

    def _is_ours(self, url: str) -> bool:
        return urlsplit(url).netloc.lower() == self._host.lower()


class Download:
    """The bytes of `url` from `start` to `end`. A file of known size is resumed if it breaks off.

    Opening raises `SourceError`. Reading never does, as FFmpeg calls it: the bytes end, and the
    cause is added to `lost`.
    """

    def __init__(
        self,
        client: Client,
        url: str,
        *,
        start: int = 0,
        end: int | None = None,
        patience: float = 0.0,
        lost: list[str] | None = None,
    ) -> None:
        self._client, self._asked, self._end = client, url, end
        self._patience = max(patience, live.START_SECONDS)
        self.lost = [] if lost is None else lost
        self._stopped = threading.Event()
        self._position, self._ahead = start, b""
        self._request()
        headers = self._response.headers
        self.url = self._response.url
        """After any redirection."""
        self.name = urlsplit(self.url).path  # FFmpeg takes a hint from the extension
        self.type = headers.get("Content-Type", "").partition(";")[0].strip().lower()
        self.size, self._version = _size_of(self._response), _version_of(self._response)
        self._ranges = self._response.status_code == 206 or headers.get("Accept-Ranges") == "bytes"

    def peek(self, count: int) -> bytes:
        """The next `count` bytes or all that are left, which `read` will give again."""
        start, head = self._position, b""
        while len(head) < count and (more := self.read(count - len(head))):
            head += more
        self._position, self._ahead = start, head + self._ahead
        return head

    def read(self, count: int = _CHUNK) -> bytes:
        """Whatever has arrived, up to `count` bytes. Waits only if nothing has."""
        if self._end is not None:
            count = min(count, self._end - self._position)
        data, self._ahead = self._ahead[:count], self._ahead[count:]
        if not data and count > 0 and (self.size is None or self._position < self.size):
            try:
                data = self._persist(count)
            except KeyboardInterrupt:
                self._stopped.set()
                raise _Interrupt from None
        self._position += len(data)
        return data

    def seekable(self) -> bool:
        return self._ranges and self.size is not None

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self.size or 0)[whence]
        self._ahead = b""
        return self._position

    def tell(self) -> int:
        return self._position

    def interrupt(self) -> None:
        """End a read that is waiting. Any thread may call."""
        self._stopped.set()
        with suppress(*_FAILURES, RuntimeError):  # it has ended already
            self._response.raw.shutdown()

    def close(self) -> None:
        self._stopped.set()
        self._response.close()

    def _persist(self, count: int) -> bytes:
        deadline, pause = None, 0.0
        while not self._stopped.wait(pause):
            try:
                return self._receive(count, anew=deadline is not None)
            except (SourceError, *_FAILURES) as error:
                deadline = deadline or perf_counter() + RESUME_SECONDS
                pause = min(2 * pause + 0.05, 2)
                hopeless = self.size is None or isinstance(error, RefusedError)
                if hopeless or perf_counter() > deadline:
                    self.lost.append(self._client.cause_of(error))
                    self._stopped.set()
        return b""

    def _receive(self, count: int, *, anew: bool) -> bytes:
        behind = self._position - self._received
        if anew or behind < 0 or (behind > _CHUNK and self._ranges):
            self._response.close()
            self._request()
            if (_size_of(self._response), _version_of(self._response)) != (
                self.size,
                self._version,
            ):
                raise RefusedError("the file changed on the server")
        while True:  # a server without ranges starts from the beginning
            skip = self._position - self._received
            data = self._response.raw.read1(min(skip, _CHUNK) or count, decode_content=True)
            self._received += len(data)
            if not data and self.size is not None:
                raise SourceError("the connection was lost")
            if not (skip and data):
                return data

    def _request(self) -> None:
        span = f"bytes={self._position}-{'' if self._end is None else self._end - 1}"
        self._response = self._client.get(self._asked, {"Range": span}, self._patience)
        self._received = self._position if self._response.status_code == 206 else 0


def _size_of(response: requests.Response) -> int | None:
    """Of the whole file, whatever part was asked for."""
    headers = response.headers
    whole = headers.get("Content-Range", "").rpartition("/")[2]
    size = whole if response.status_code == 206 else headers.get("Content-Length", "")
    packed = headers.get("Content-Encoding", "identity") != "identity"
    return int(size) if size.isdecimal() and not packed else None


def _version_of(response: requests.Response) -> str | None:
    return response.headers.get("ETag")
