"""The subjects into which a very broad scope falls, by the titles of its reports."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from tieout.contracts.corpus import Source
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.text.words import words_of


def by_subject(sources: Iterable[Source], domain: Domain) -> dict[str, list[int]]:
    """The reports on each subject, the commonest subject first. A report can have several, or none."""
    found = defaultdict(list)
    for source in sources:
        for name in subjects_of(source.title, domain):
            found[name].append(source.report_id)
    return dict(sorted(found.items(), key=lambda pair: (-len(pair[1]), pair[0])))


@lru_cache(maxsize=20_000)
def subjects_of(title: str, domain: Domain) -> set[str]:
    known = thesaurus(domain)
    return set(known.subjects_in(words_of(title))) - set(known.terms.incidental)
