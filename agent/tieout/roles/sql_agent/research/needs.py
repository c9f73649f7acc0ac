"""What each kind of chapter takes from the register."""

from typing import NamedTuple

from tieout.contracts.outline import Part


class Need(NamedTuple):
    condition: str
    """On register_statements."""
    most: int
    """From one report. Its summary and findings go before its full text."""


ADVERSE = "speaker = 'auditor' AND element IN ('condition', 'cause', 'effect')"
_NAMED = "id IN (SELECT statement_id FROM register_deficiencies)"
_SIZES = (
    "SELECT MAX(t.id) FROM register_samples AS m JOIN register_statements AS t ON t.report_id = m.report_id"
    " AND t.id <= m.statement_id AND REPLACE(t.text, ',', '') LIKE '%' || CAST(m.size AS TEXT) || ' %'"
    " WHERE m.main GROUP BY m.statement_id"
)
"""A sample's size may be given before its result."""

NEEDS = {
    "deficiencies": Need(f"{ADVERSE} AND {_NAMED}", 60),
    "other results": Need(ADVERSE, 12),
    "main results": Need(ADVERSE, 2),
    "clean results": Need("speaker = 'auditor' AND element = 'clean'", 3),
    "causes": Need("speaker = 'auditor' AND element = 'cause'", 6),
    "amounts": Need("id IN (SELECT statement_id FROM register_amounts WHERE headline)", 20),
    "samples": Need(f"(id IN (SELECT statement_id FROM register_samples WHERE main) OR id IN ({_SIZES}))", 6),
    "criteria": Need("speaker <> 'auditee' AND id IN (SELECT statement_id FROM register_criteria)", 12),
    "recommendations": Need("speaker = 'auditor' AND element = 'recommendation'", 15),
    "responses": Need("id IN (SELECT response_statement_id FROM register_reports)", 1),
    "follow-ups": Need("id IN (SELECT statement_id FROM register_follow_ups)", 6),
    "background": Need("speaker = 'auditor' AND element IN ('background', 'criteria')", 3),
}

BY_PART: dict[Part, list[str]] = {
    "findings": ["amounts", "samples", "deficiencies", "other results", "clean results", "criteria"],
    "list": ["responses", "follow-ups", "amounts", "samples", "main results", "clean results"],
    "causes": ["causes"],
    "financial": ["amounts"],
    "recommendations": ["responses", "follow-ups", "recommendations"],
    "background": ["background"],
}
"""A statement counts toward the first need that it meets."""
