"""Self-contained web pages. Whatever is put into a template stays text."""

import base64
from functools import cache
from typing import Any

import cv2
import jinja2

from quatsal.reporting.columns import Rows


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("quatsal", "")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def fill(template: str, **values: Any) -> str:
    """`template` is a path within the package. It extends "reporting/base.html"."""
    page = _templates().get_template(template).render(values)
    return page.encode(errors="backslashreplace").decode()  # a file's name need not be valid text


def html_table(rows: Rows) -> str:
    """For a notebook."""
    macros: Any = _templates().get_template("reporting/parts.html").module
    return str(macros.table(rows))


def jpeg_url(bgr: cv2.typing.MatLike) -> str:
    return data_url(
        "image/jpeg", cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()
    )


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
