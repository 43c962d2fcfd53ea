"""Whether two drawings of one file show a reader the same, allowing for machines' rounding."""

import json
import math
import re
import zlib
from base64 import b64decode
from collections.abc import Iterator
from io import BytesIO
from itertools import takewhile, zip_longest
from operator import eq
from zipfile import BadZipFile, ZipFile

from PIL import Image, ImageChops, ImageFilter

from smhd_core.report.provenance.differences import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE

_EMBEDDED = re.compile(r"data:\w+/(\w+)[\w+;=-]*;base64,([\w+/=\s]*)")
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:[eE][+-]\d+)?)")
_DIGEST_ID = re.compile(r"(?<=[\"#])[a-zA-Z]\w*?[0-9a-f]{10}(?=[\")])")  # matplotlib's, of floats
_PDF_STREAM = re.compile(rb"(?<=\nstream\n).*?(?=\nendstream)", re.S)
_PDF_OFFSETS = re.compile(rb"/Length \d+|obj\n\d+\nendobj|\d{10} \d{5} n|startxref\n\d+")
_POINTS = 2e-6  # drawings give positions to six decimals or more
_SHADES = 32  # of 255


def unlikeness(kind: str, stored: bytes, drawn: bytes) -> str | None:
    """How a report's file first differs from a new drawing of it, if it does.

    `kind` is the ending of the file's name, without its dot.
    """
    try:
        return next(_differences(kind, stored, drawn), None)
    except (ValueError, LookupError, TypeError, OSError, RecursionError, BadZipFile, zlib.error):
        return "it has other content"


def _differences(kind: str, stored: bytes, drawn: bytes) -> Iterator[str]:
    if stored == drawn:
        return
    if kind == "png":
        yield from _pixel_differences(stored, drawn)
    elif kind == "pdf" and len(stored) > 2 * len(drawn):  # it might unpack to any size
        yield "it has other content"
    elif drawn.startswith(b"PK\3\4"):
        yield from _member_differences(ZipFile(BytesIO(stored)), ZipFile(BytesIO(drawn)))
    else:
        sides = (_EMBEDDED.split(_text(kind, side)) for side in (stored, drawn))
        then, now = ([*pieces, "", ""] for pieces in sides)  # in threes: text, kind, base64
        for at in range(0, max(len(then), len(now)), 3):
            yield from _text_differences(
                kind, "".join(then[at : at + 2]), "".join(now[at : at + 2])
            )
            yield from _differences(now[at + 1], b64decode(then[at + 2]), b64decode(now[at + 2]))


def _text(kind: str, content: bytes) -> str:
    if kind == "pdf":  # its line breaks, lengths and offsets change with a number's digits
        unpacked = _PDF_STREAM.sub(lambda stream: zlib.decompress(stream[0]), content)
        return b" ".join(_PDF_OFFSETS.sub(b"", unpacked).split()).decode("latin-1")
    text = content.decode().replace("\r\n", "\n")
    if kind == "ipynb":  # its metadata name the version of Python
        return json.dumps(json.loads(text)["cells"], ensure_ascii=False)
    if kind == "svg":
        numbers: dict[str, int] = {}
        return _DIGEST_ID.sub(lambda id: f"id{numbers.setdefault(id[0], len(numbers))}", text)
    return text


def _text_differences(kind: str, stored: str, drawn: str) -> Iterator[str]:
    near = _POINTS if kind in ("svg", "pdf") else ABSOLUTE_TOLERANCE
    pieces = zip_longest(_NUMBER.split(stored), _NUMBER.split(drawn), fillvalue="")
    at_stored = at_drawn = 0
    for number, (then, now) in enumerate(pieces):
        if then != now and not (number % 2 and then and now and _are_close(then, now, near)):
            same = sum(1 for _ in takewhile(bool, map(eq, then, now)))
            was, is_ = _around(stored, at_stored + same), _around(drawn, at_drawn + same)
            yield f"{was!r} in the report, {is_!r} drawn again"
        at_stored, at_drawn = at_stored + len(then), at_drawn + len(now)


def _are_close(one: str, other: str, near: float) -> bool:
    if (one + other).replace("-", "").isdecimal():  # counts never differ
        return int(one) == int(other)
    return math.isclose(float(one), float(other), rel_tol=RELATIVE_TOLERANCE, abs_tol=near)


def _around(text: str, at: int) -> str:
    return " ".join(text[max(at - 30, 0) : at + 40].split())


def _pixel_differences(stored: bytes, drawn: bytes) -> Iterator[str]:
    """A line may be snapped to the next pixel, so each is held against the nine around it."""
    images = [Image.open(BytesIO(side), formats=["PNG"]) for side in (stored, drawn)]
    if images[0].size != images[1].size:
        yield "the picture has another size"
        return
    first, second = (image.convert("RGBA") for image in images)
    for one, other in (first, second), (second, first):
        lighter = ImageChops.subtract(one, other.filter(ImageFilter.MaxFilter(3)))
        darker = ImageChops.subtract(other.filter(ImageFilter.MinFilter(3)), one)
        if max(max(beyond.tobytes()) for beyond in (lighter, darker)) > _SHADES:
            yield "the picture shows something else"


def _member_differences(stored: ZipFile, drawn: ZipFile) -> Iterator[str]:
    if stored.namelist() != drawn.namelist():
        yield "it holds other files"
    for member in drawn.infolist():
        with stored.open(member.filename) as stream:  # a small archive can unpack to any size
            content = stream.read(2 * member.file_size + 1)
        for found in _differences(member.filename.rpartition(".")[2], content, drawn.read(member)):
            yield f"{member.filename}: {found}"
