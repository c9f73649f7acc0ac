"""HTML, and Markdown by way of it."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.etree
import lxml.html

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents.blocks import NOTE_MARK, POWER, Block, Document, clean, flowing, name_headings, table
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.mending import mend

_UNSEEN = ("script", "style", "noscript", "template", "svg", "iframe", "object", "select", "button", "head", "title")
_INLINE = frozenset(
    [
        "a",
        "abbr",
        "acronym",
        "b",
        "bdi",
        "big",
        "cite",
        "code",
        "del",
        "em",
        "font",
        "i",
        "img",
        "ins",
        "kbd",
        "label",
        "mark",
        "nobr",
        "q",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "time",
        "tt",
        "u",
        "wbr",
    ]
)
_NAVIGATION = re.compile(
    r"(?i)(?:^|[\s_-])(?:nav|navbar|navigation|menu|breadcrumbs?|footer|sidebar|share|social|twitter|skip|cookies?|toc|"
    r"banner|masthead|contentinfo|search|sr-only|visually-hidden)(?:$|[\s_-])"
)
_FONT = re.compile(r"(?i)</?font\b[^<>]*>")  # old pages open hundreds and close none
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAK = "\u2028"


def read_markdown(text: str, cues: Cues) -> Document:
    from markdown_it import MarkdownIt

    front = re.match(r"---\r?\n((?:[\w-]+:.*\n|[ \t-]+.*\n)+?)---\r?\n", text)
    body = re.sub(r"\[\^\w{1,20}\]:?", "", text[front.end() if front else 0 :])  # footnote marks
    body = body.replace("\xa0", " ").replace("\0", "")
    document = read_html(MarkdownIt("commonmark").enable("table").render(body) or "<p>", cues)
    for key, value in re.findall(r"(?m)^([\w-]+): *[\"']?(.*?)[\"']?\s*$", front[1] if front else ""):
        if key == "title":
            document.title = value
            document.cover.insert(0, Block(value, "heading", rank=10))
        else:
            document.cover.append(Block(f"{key}: {value}"))
    return document


def read_html(text: str, cues: Cues) -> Document:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        root: Any = lxml.html.document_fromstring(_FONT.sub("", text).encode("utf-8", "replace"), parser)
    except lxml.etree.ParserError:
        raise TieoutError("it holds no text") from None
    if fatal := [error for error in parser.error_log if error.level_name == "FATAL"]:
        raise TieoutError(f"its HTML cannot be read to the end: {fatal[0].message.partition(',')[0].strip()}")
    _remove_controls(root)
    title = clean(root.findtext(".//title") or "")
    described = {(meta.get("name") or "").lower(): clean(meta.get("content") or "") for meta in root.iter("meta")}
    for unseen in root.iter("head"):  # a page that never closes its head has its content there
        unseen.tag = "div"
    lxml.etree.strip_elements(root, *_UNSEEN, with_tail=False)
    navigation = _drop_navigation(root)
    blocks = mend(name_headings(list(_blocks(root, cues)), cues))
    document = flowing([block for block in blocks if len(block.text) > 260 or not cues.boilerplate.search(block.text)])
    document.furniture += [title, *navigation, described.get("keywords", "")]
    document.title, document.author = title, described.get("author", "")
    return document


def _remove_controls(root: Any) -> None:
    """lxml reads text that has control characters, but refuses to move it when an element is dropped."""
    for element in root.iter():
        for name in ("text", "tail"):
            if _CONTROL.search(text := getattr(element, name) or ""):
                setattr(element, name, _CONTROL.sub(lambda found: " " * found[0].isspace(), text))


def _drop_navigation(root: Any) -> list[str]:
    whole = len(root.text_content())
    dropped: list[str] = []
    for element in list(root.iter()):
        if element.tag in ("html", "body", "main") or element.getparent() is None:
            continue
        names = " ".join(element.get(name, "") for name in ("class", "id", "role"))
        hidden = element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", "")
        banner = element.tag == "header" and element.find(".//h1") is None and element.getparent().tag == "body"
        marked = hidden or banner or element.tag in ("nav", "footer", "aside") or _NAVIGATION.search(names)
        if marked or _is_list_of_links(element):
            # A class such as "has-sidebar" may wrap the whole page.
            if len(element.text_content()) < whole / 2 or element.tag == "nav" or _is_list_of_links(element):
                dropped += filter(None, map(clean, element.itertext()))
                element.drop_tree()
        elif element.tag == "sup" and POWER.search(_words_before(element)[-5:]):
            element.text = f"^{element.text or ''}"
        elif _is_note_mark(element):
            element.drop_tree()
    return dropped[:200]


def _is_list_of_links(element: Any) -> bool:
    if element.tag not in ("ul", "ol"):
        return False
    linked = sum(len("".join(link.text_content().split())) for link in element.iter("a") if link.get("href"))
    return bool(linked > 0.8 * len("".join(element.text_content().split())))


def _words_before(element: Any) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail) or ""


def _is_note_mark(element: Any) -> bool:
    raised = element.tag == "sup" or re.search(r"vertical-align: ?super", element.get("style", ""))
    raised = raised or (element.tag == "a" and element.get("href", "").startswith("#"))
    return bool(raised and NOTE_MARK.fullmatch(element.text_content().strip()))


def _blocks(element: Any, cues: Cues, depth: int = 0) -> Iterator[Block]:
    if element.tag == "table":
        return _table(element, cues)
    if element.tag == "pre":
        return (Block(text) for text in map(clean, re.split(r"\n\s*\n", element.text_content())) if text)
    return _flow(element, cues, depth)


def _table(element: Any, cues: Cues) -> Iterator[Block]:
    rows = element.xpath("./tr | ./*/tr")
    cells = [[list(_blocks(cell, cues)) for cell in row if cell.tag in ("td", "th")] for row in rows]
    yield from (Block(clean(caption.text_content()), "aside") for caption in element.findall("caption"))
    yield from table(cells, cues)


def _flow(element: Any, cues: Cues, depth: int) -> Iterator[Block]:
    """Inline children run together as paragraphs, which any other child ends."""
    run, strong = [element.text or ""], ""
    number = int(start) if (start := element.get("start", "")).isdecimal() and len(start) < 6 else 1
    for child in element:
        if child.tag == "br":
            run.append(_BREAK)
        elif child.tag in _INLINE and not child.xpath(".//p | .//div | .//table | .//li | .//h1 | .//h2 | .//h3"):
            for line_break in child.iter("br"):
                line_break.text = _BREAK
            run.append(child.text_content())
            strong += "".join(child.xpath("descendant-or-self::*[self::b or self::strong]//text()"))
        else:
            yield from _paragraphs("".join(run), strong, element.tag, depth)
            run, strong = [], ""
            inner = list(_blocks(child, cues, depth + (child.tag == "li")))
            if child.tag == "li" and inner:
                inner[0].text = f"{number}. {inner[0].text}" if element.tag == "ol" else f"• {inner[0].text}"
                inner[0].kind, inner[0].rank = "body", 0
                number += 1
            yield from inner
        run.append(child.tail or "")
    yield from _paragraphs("".join(run), strong, element.tag, depth)


def _paragraphs(run: str, strong: str, tag: str, depth: int) -> Iterator[Block]:
    if level := re.fullmatch(r"h([1-6])", tag):
        if text := clean(run):
            yield Block(text, "heading" if len(text) < 400 else "body", rank=9 - int(level[1]))
        return
    bold = clean(strong)
    for text in filter(None, map(clean, re.split(rf"{_BREAK}\s*{_BREAK}", run))):
        first = clean(run.partition(_BREAK)[0])
        if bold and first == bold and text.startswith(bold) and len(bold) < 200 and bold[-1] != ".":
            yield Block(bold, "heading", rank=2 + 0.4 * bold.isupper())
            text = text[len(bold) :].lstrip()
        if text:
            yield Block(text, "aside" if tag in ("figcaption", "caption") else "body", indent=20.0 * depth)
