"""Abstracts, from PubMed's E-utilities."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta

from lxml import etree

from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.ingest.publishers.service import Rate, Service

_REACH = 9_999
"""The most records that one search gives."""
_IDS = 200
_EARLIEST = date(1780, 1, 1)


def pubmed_service(settings: Settings, tell: Callable[[str], None]) -> Service:
    key = settings.pubmed_api_key.get_secret_value().strip() if settings.pubmed_api_key else None
    return Service("PubMed", settings.pubmed_url, Rate(10 if key else 3, 1), key, "TIEOUT_PUBMED_API_KEY", tell)


class Abstracts:
    batch = 5 * _IDS

    def __init__(self, service: Service, query: str, since: date | None, until: date | None, email: str | None) -> None:
        self._service, self._query = service, query
        self._bounded = bool(since or until)
        self._period = since or _EARLIEST, until or date(date.today().year + 2, 12, 31)
        given = {"db": "pubmed", "tool": "tieout", "email": email, "api_key": service.key}
        self._always = {name: value for name, value in given.items() if value}

    def listing(self) -> dict[str, str]:
        """The latest first."""
        found = self._search(*self._period, bounded=self._bounded)
        return {pmid: pmid for pmid in sorted(set(found), key=int, reverse=True)}

    def files(self, ids: Sequence[str]) -> Mapping[str, bytes]:
        files = {}
        for start in range(0, len(ids), _IDS):
            form = self._always | {"retmode": "xml", "id": ",".join(ids[start : start + _IDS])}
            if content := self._service.call("efetch.fcgi", _records, "POST", data=form):
                files[f"pubmed-{ids[start]}.xml"] = content
        return files

    def _search(self, first: date, last: date, *, bounded: bool = True) -> list[str]:
        """A search that finds more than it can give is made again for each half of its period."""
        dates = {"datetype": "pdat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"} if bounded else {}
        search = self._always | dates | {"term": self._query, "retmode": "json"}
        found: list[str] = []
        while True:
            params = search | {"retstart": len(found), "retmax": _REACH - len(found)}
            count, page = self._service.call("esearch.fcgi", self._hits, params=params)
            if count > _REACH:
                if first == last:
                    raise UsageError(f"More than {_REACH:,} records of {first} match. Narrow the query.")
                middle = first + (last - first) // 2
                return self._search(first, middle) + self._search(middle + timedelta(1), last)
            new = set(page) - set(found)
            found += page
            if len(set(found)) >= count:
                return found
            if not new:
                raise Stopped(f"PubMed counts {count:,} records and lists only {len(set(found)):,}. Try again later.")

    def _hits(self, content: bytes) -> tuple[int, list[str]]:
        reply = json.loads(content)
        match reply:
            case {"esearchresult": {"ERROR": message}} | {"error": message}:
                raise ValueError(str(message))
            case {"esearchresult": {"count": count, "idlist": list(ids)}}:
                return int(count), [str(int(pmid)) for pmid in ids]
        raise ValueError("it is not the result of a search")


def _records(content: bytes) -> bytes | None:
    """None if there are none."""
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise ValueError("it is not whole XML") from None
    if root.tag != "PubmedArticleSet":
        raise ValueError(root.findtext("ERROR") or "it is not a set of articles")
    return content if len(root) else None
