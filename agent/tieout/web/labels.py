"""The register's values as a reader knows them."""

import re

from tieout.domain.folder import Domain
from tieout.register.deficiencies import deficiencies
from tieout.render.text import sentence_case

_TERMS = {"follow_up": "Follow-up", "programme": "Program"}


def term(name: str) -> str:
    return _TERMS.get(name) or sentence_case(name)


def deficiency_headings(domain: Domain) -> dict[str, str]:
    """For each kind, its heading as it reads with no topic."""
    kinds = deficiencies(domain).kinds
    return {name: re.sub(r"\[[^]]*\]|\{([^}|]*)[^}]*\}", r"\1", kind.heading) for name, kind in kinds.items()}
