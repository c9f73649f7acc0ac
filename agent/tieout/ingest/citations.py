"""Bibliographic exports: PubMed XML, MEDLINE, RIS and PubMed's CSV. Each record is a report, with its abstract."""

import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tieout.contracts.errors import TieoutError
from tieout.ingest.encodings import decode, decode_start
from tieout.ingest.limits import TABLE_BYTES, megabytes
from tieout.ingest.reading import File, Hints, Part, Rejected, Warned
from tieout.text.dates import MONTH, is_possible, month_number

_SUFFIXES = (".xml", ".nbib", ".medline", ".ris", ".csv", ".txt")
_MEDLINE_FIELD = re.compile(r"^([A-Z]{2,4}) {0,2}- ?(.*(?:\n {6}.*)*)", re.M)
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_LABEL = re.compile(r"(?<=[.?)]) (?=[A-Z][A-Z ,&/-]{3,40}: )")
"""Where a structured abstract's next section begins."""


class Citation(NamedTuple):
    title: str
    pmid: str = ""
    doi: str = ""
    journal: str = ""
    date: str = ""
    abstract: str = ""
    url: str = ""
    authors: list[str] = []
    types: list[str] = []
    keywords: list[str] = []


Parser = Callable[[bytes, Hints], Iterator[Citation]]


class CitationReader:
    """The same paper in several exports is one report, with all that they say of it."""

    def __init__(self, hints: Hints) -> None:
        self._hints = hints
        self._parts: dict[str, Part] = {}
        self._by_doi: dict[str, str] = {}

    def parser_for(self, file: File) -> Parser | None:
        if file.suffix not in _SUFFIXES:
            return None
        with file.open() as stream:
            text = decode_start(stream.read(4096), self._hints.encoding)
        if "<PubmedArticleSet" in text:
            return _pubmed_xml
        if re.match(r"\s*PMID- ", text):
            return _medline
        if re.search(r"^TY  - ", text, re.M):
            return _ris
        if re.match(r'"?PMID"?\W"?Title"?\W"?Authors', text):
            return _pubmed_csv
        if file.suffix not in (".csv", ".txt"):
            raise TieoutError("it is not PubMed XML, MEDLINE or RIS. Export the references again in one of these")
        return None

    def add(self, file: File, parser: Parser) -> Iterator[Rejected | Warned]:
        if file.size > TABLE_BYTES:
            raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(TABLE_BYTES)} for an export")
        found = list(parser(file.read(), self._hints))
        if not found:
            raise TieoutError("it holds no whole record")
        for number, citation in enumerate(found, 1):
            where = f"{file.name}, record {number}"
            if citation.title:
                self._keep(_part(citation, file, where), citation.doi.lower())
            else:
                yield Rejected(where, "it has no title")
        if bare := sum(not citation.abstract for citation in found):
            yield Warned(file.name, f"records with no abstract, of which only the title can be searched: {bare:,}")

    def parts(self) -> list[Part]:
        return list(self._parts.values())

    def _keep(self, part: Part, doi: str) -> None:
        name = part.values["external_id"]
        twin = self._by_doi.get(doi, name)
        if earlier := self._parts.pop(name, None) or self._parts.pop(twin, None):
            values = part.values | earlier.values
            values["external_id"] = name = values.get("pmid") or name
            part = earlier._replace(values=values, defaults={**part.defaults, **earlier.defaults})
        self._parts[name] = part
        if doi:
            self._by_doi[doi] = name


def _part(citation: Citation, file: File, where: str) -> Part:
    pmid, doi = citation.pmid, citation.doi
    values = {
        "external_id": pmid or doi.lower() or f"ref-{hashlib.sha256(citation.title.lower().encode()).hexdigest()[:10]}",
        "title": citation.title,
        "summary": citation.abstract,
        "report_type": "; ".join(citation.types),
        "keywords": list(dict.fromkeys(citation.keywords)),
        "url": f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
        if pmid
        else f"https://doi.org/{doi}"
        if doi
        else citation.url,
        "pmid": pmid,
        "doi": doi,
    }
    details = {"organization": citation.journal, "published": _date(citation.date), "authors": citation.authors}
    # A record with no abstract is a short form, whose journal and date must not displace a full record's.
    given = {name: value for name, value in (values | details if citation.abstract else values).items() if value}
    return Part(given, {name: value for name, value in details.items() if value}, file, where, adds=True)


def _date(text: str) -> str:
    """As much as is plain of "2022 Nov 30", "1998 Dec-1999 Jan", "2020 Spring" or "2024/03//"."""
    match = re.search(rf"(\d{{4}})(?:[ /-]({MONTH}|\d\d?\b)(?:[ /-](\d\d?)\b)?)?", text)
    if not match:
        return ""
    month = int(match[2]) if (match[2] or "").isdecimal() else month_number(match[2]) if match[2] else None
    parts = [match[1], *(f"{int(part):02}" for part in (month, month and match[3]) if part)]
    return next((date for size in (3, 2, 1) if is_possible(date := "-".join(parts[:size]))), "")


def _plain(text: str) -> str:
    return " ".join(text.split())


def _pubmed_xml(data: bytes, _: Hints) -> Iterator[Citation]:
    from lxml import etree

    def texts(record: Any, path: str) -> list[str]:
        return [text for node in record.xpath(path) if (text := _plain("".join(node.itertext())))]

    def first(record: Any, *paths: str) -> str:
        return next((text for path in paths for text in texts(record, path)), "")

    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise TieoutError(f"it is not whole XML, and may have been cut short ({error.msg})") from None
    record: Any
    for record in root.iter("PubmedArticle", "PubmedBookArticle"):
        for raised in record.iter("sup"):
            raised.text = f"^{raised.text}" if (raised.text or "").lstrip("-−").isdecimal() else raised.text  # 10^6
        sections = record.xpath("*/Article/Abstract/AbstractText | BookDocument/Abstract/AbstractText")
        labelled = [(node.get("Label"), first(node, ".")) for node in sections]
        yield Citation(
            title=first(record, "*/Article/ArticleTitle", "*/ArticleTitle", "*/Book/BookTitle", ".//VernacularTitle"),
            pmid=first(record, "*/PMID"),
            doi=first(record, "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
            journal=first(record, ".//Journal/Title", ".//Journal/ISOAbbreviation", "*/Book//PublisherName"),
            date=" ".join(texts(record, "(.//PubDate)[1]/*")),
            abstract="\n".join(f"{label}: {text}" if label else text for label, text in labelled if text),
            authors=[
                " ".join(texts(author, "LastName | Initials | CollectiveName")) for author in record.iter("Author")
            ],
            types=texts(record, ".//PublicationType"),
            keywords=texts(record, ".//MeshHeading/DescriptorName | .//Keyword"),
        )


def _medline(data: bytes, hints: Hints) -> Iterator[Citation]:
    text = "\n".join(decode(data, hints.encoding)[0].splitlines())
    for record in re.split(r"^(?=PMID- )", text, flags=re.M)[1:]:
        fields: dict[str, list[str]] = defaultdict(list)
        for tag, value in _MEDLINE_FIELD.findall(record):
            fields[tag].append(_plain(value))
        yield Citation(
            title=" ".join(fields["TI"] or fields["BTI"]),
            pmid=fields["PMID"][0],
            doi=next((one.removesuffix(" [doi]") for one in fields["LID"] + fields["AID"] if "[doi]" in one), ""),
            journal=" ".join(fields["JT"] or fields["TA"] or fields["PB"]),
            date=" ".join(fields["DP"]),
            abstract=_LABEL.sub("\n", " ".join(fields["AB"])),
            authors=fields["AU"] + fields["CN"],
            types=fields["PT"],
            keywords=[heading.partition("/")[0].lstrip("*") for heading in fields["MH"]] + fields["OT"],
        )


def _ris(data: bytes, hints: Hints) -> Iterator[Citation]:
    import rispy

    def first(record: dict[str, Any], *names: str) -> str:
        return next((_plain(record[name]) for name in names if record.get(name)), "")

    text = "\n".join(filter(str.strip, decode(data, hints.encoding)[0].splitlines()))
    # rispy takes a line with no tag for more of the last field, which after TY is in the record before.
    records = rispy.loads(re.sub(r"(?m)^(TY  - .*)(?:\n(?![A-Z].  -).*)+", r"\1", text))
    if len(records) < len(re.findall(r"^TY  - ", text, re.M)):
        raise TieoutError("a record in it has no end (ER), so it may have been cut short")
    for record in records:
        urls = record.get("urls", [])
        linked = re.search(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|/pubmed)/(\d+)", " ".join(urls))
        # Only an export from these databases has the PMID there. Others keep numbers of their own in the same fields.
        from_medline = re.search(
            r"(?i)pubmed|medline|embase|nlm", f"{record.get('name_of_database')} {record.get('database_provider')}"
        )
        number = first(record, "custom5", "accession_number") if from_medline else ""
        doi = _DOI.search(first(record, "doi"))
        yield Citation(
            title=first(record, "title", "primary_title"),
            pmid=linked[1] if linked else number if re.fullmatch(r"\d{1,8}", number) else "",
            doi=doi[0] if doi else "",
            journal=first(
                record, "alternate_title3", "secondary_title", "journal_name", "alternate_title1", "publisher"
            ),
            date=max((_date(first(record, name)) for name in ("date", "year", "publication_year")), key=len),
            abstract=_LABEL.sub("\n", first(record, "abstract", "notes_abstract")),
            url=next(iter(urls), ""),
            authors=record.get("authors") or record.get("first_authors", []),
            types=[kind] if (kind := first(record, "type_of_work")) else [],
            keywords=record.get("keywords", []),
        )


def _pubmed_csv(data: bytes, hints: Hints) -> Iterator[Citation]:
    text = decode(data, hints.encoding)[0]
    delimiter = text[text.index("PMID") + 4 :].lstrip('"')[0]
    for row in csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval=""):
        cited = re.search(r"\. (\d{4}[^;:.]*)", row.get("Citation", ""))
        if any(row.values()):
            yield Citation(
                title=_plain(row["Title"]),
                pmid=row["PMID"].strip(),
                doi=row.get("DOI", "").strip(),
                journal=row.get("Journal/Book", ""),
                date=cited[1] if cited else row.get("Publication Year", ""),
                authors=[name for name in row["Authors"].removesuffix(".").split(", ") if name],
            )
