"""Writes small real PDFs, so that a test can say where each line stands and in what type."""

import textwrap
import zlib
from typing import NamedTuple


class Text(NamedTuple):
    words: str
    x: float = 72
    y: float = 700
    size: float = 11
    bold: bool = False
    mark: str = ""
    """A raised footnote number, followed by `rest`."""
    rest: str = ""
    mark_size: float = 7


class Picture(NamedTuple):
    """Grey pixels that fill the page."""

    width: int
    height: int
    pixels: bytes


def flow(*paragraphs, top=690, x=72, width=85):
    """Paragraphs down a page. One that starts with "#" is a heading, the larger the fewer there are."""
    lines, y = [], top
    for paragraph in paragraphs:
        level = len(paragraph) - len(paragraph.lstrip("#"))
        size = {0: 11, 1: 16, 2: 13, 3: 11}[level]
        for line in paragraph.lstrip("# ").split("\n"):
            for words in textwrap.wrap(line, width):
                lines.append(Text(words, x, y, size, bool(level)))
                y -= size * 1.2
        y -= 12
    return lines


def pdf(*pages, title="", created="", trailer="", catalog=""):
    objects = [b"", b"", *(_font(name) for name in ("Helvetica", "Helvetica-Bold"))]
    objects.append(b"<</Title%s/CreationDate%s>>" % (_string(title), _string(created)))
    objects.append(_stream(b"begincmap 1 beginbfchar <01> <FFFD> endbfchar endcmap"))
    kids = []
    for page in pages:
        images = b""
        if isinstance(page, Picture):
            kind = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8" % page[:2]
            objects.append(_stream(page.pixels, kind))
            images, content = b"/XObject<</I %d 0 R>>" % len(objects), b"612 0 0 792 0 0 cm /I Do"
        else:
            content = b"\n".join(map(_shown, page))
        objects.append(_stream(content))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"
            b"/Resources<</Font<</F0 3 0 R/F1 4 0 R>>%s>>>>" % (len(objects), images)
        )
        kids.append(b"%d 0 R" % len(objects))
    objects[0] = b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog.encode()
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(kids), b" ".join(kids))
    out, table = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(out))
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    start, count = len(out), len(objects) + 1
    out += b"xref\n0 %d\n0000000000 65535 f \n%s" % (count, b"".join(table))
    out += b"trailer\n<</Size %d/Root 1 0 R/Info 5 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (count, trailer.encode(), start)
    return bytes(out)


def scan(lines, turn=0):
    """The page as a scanner would give it."""
    import pypdfium2

    bitmap = pypdfium2.PdfDocument(pdf(lines))[0].render(scale=2.5, rotation=turn, grayscale=True)
    pixels = bytes(bitmap.buffer)
    rows = (pixels[start : start + bitmap.width] for start in range(0, len(pixels), bitmap.stride))
    return Picture(bitmap.width, bitmap.height, b"".join(rows))


def _font(name):
    """Codes 0 and 1 have no letters. The first draws nothing, and the second "fi"."""
    encoding = b"<</BaseEncoding/WinAnsiEncoding/Differences[0/g7/fi]>>"
    return b"<</Type/Font/Subtype/Type1/BaseFont/%s/Encoding%s/ToUnicode 6 0 R>>" % (name.encode(), encoding)


def _string(words):
    return b"<%s>" % words.encode("cp1252").hex().encode()


def _stream(data, keys=b""):
    data = zlib.compress(data)
    return b"<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (keys, len(data), data)


def _shown(text):
    shown = b"BT /F%d %g Tf %g %g Td %s Tj" % (text.bold, text.size, text.x, text.y, _string(text.words))
    if text.mark:
        shown += b" /F0 %g Tf 4 Ts %s Tj" % (text.mark_size, _string(text.mark))
        shown += b" /F0 %g Tf 0 Ts %s Tj" % (text.size, _string(text.rest))
    return shown + b" ET"
