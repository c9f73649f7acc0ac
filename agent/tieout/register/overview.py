"""The register as people look at it: a row for each audit, and a row for each finding."""

from collections.abc import Collection, Mapping

from tieout.register.rows import Row
from tieout.register.store import Register

_MAIN_AMOUNT = """
row_number() OVER (PARTITION BY {by} ORDER BY
    CASE a.kind WHEN 'estimated' THEN 0 WHEN 'confirmed' THEN 0 WHEN 'set_aside' THEN 1 ELSE 2 END,
    a.value DESC) AS place
"""
"""A loss comes before a sum that is unresolved, at risk or to be saved."""
_TAGS = """
SELECT report_id, string_agg(CASE WHEN kind = 'state' THEN value END, '; ' ORDER BY value) AS states,
    string_agg(CASE WHEN kind = 'programme' THEN value END, '; ' ORDER BY value) AS programs
FROM report_tags GROUP BY report_id
"""
_FOLLOW_UPS = """
SELECT earlier_report_id, string_agg(status || ' [Report ' || report_id || ']', '; ' ORDER BY report_id, status) AS told
FROM (SELECT DISTINCT earlier_report_id, report_id, status FROM register_follow_ups) AS each_status
WHERE earlier_report_id IS NOT NULL GROUP BY earlier_report_id
"""
_AUDITS = f"""
WITH tags AS ({_TAGS}), later AS ({_FOLLOW_UPS}),
main AS (SELECT a.*, {_MAIN_AMOUNT.format(by="a.report_id")} FROM register_amounts a WHERE a.headline)
SELECT r.id AS report_id, r.external_id, r.title, r.auditor, r.auditee, tags.states, tags.programs, r.published, r.year,
    g.outcome, s.size AS sample_size, s.failed AS sample_failed, main.value AS amount, main.currency, main.kind,
    main.basis, g.refund_sought, g.response, later.told AS follow_up, g.period_start, g.period_end,
    g.reader, g.corrected
FROM reports r JOIN register_reports g ON g.report_id = r.id
LEFT JOIN tags ON tags.report_id = r.id
LEFT JOIN later ON later.earlier_report_id = r.id
LEFT JOIN main ON main.report_id = r.id AND main.place = 1
LEFT JOIN register_samples s ON s.report_id = r.id AND s.main
ORDER BY r.id
"""
FINDING_COLUMNS = (
    "report_id", "external_id", "year", "finding", "ref", "subject", "program", "condition", "page", "statement_id",
    "deficiencies", "amount", "currency", "kind", "basis", "severity", "repeat", "response", "follow_up",
    "followed_up_by", "states", "title", "auditee", "published", "corrected",
)  # fmt: skip
_STATUSES = """
SELECT f.report_id, f.finding, u.status, u.report_id AS told_by
FROM register_findings f JOIN register_follow_ups u ON u.earlier_report_id = f.report_id
WHERE u.status <> 'repeated' OR u.earlier IS NULL OR f.ref IS NULL OR u.earlier = f.ref
UNION SELECT s.report_id, s.finding, u.status, NULL
FROM register_follow_ups u JOIN register_statements s ON s.id = u.statement_id
UNION SELECT report_id, finding, 'repeated', NULL FROM register_findings WHERE "repeat"
"""
"""What later reports say became of a finding, and what the finding itself says became of earlier ones."""
FINDINGS_SQL = f"""
WITH tags AS ({_TAGS}), statuses AS ({_STATUSES}),
told AS (
    SELECT report_id, finding, string_agg(status, '; ' ORDER BY status) AS follow_up
    FROM (SELECT DISTINCT report_id, finding, status FROM statuses) AS each_status GROUP BY report_id, finding),
tellers AS (
    SELECT report_id, finding, string_agg(CAST(told_by AS TEXT), '; ' ORDER BY told_by) AS followed_up_by
    FROM (SELECT DISTINCT report_id, finding, told_by FROM statuses) AS each_report GROUP BY report_id, finding),
said AS (
    SELECT report_id, finding, min(id) AS first FROM register_statements
    WHERE speaker = 'auditor' AND element = 'condition' GROUP BY report_id, finding),
kinds AS (
    SELECT report_id, finding, string_agg(kind, '; ' ORDER BY kind) AS deficiencies FROM (
        SELECT DISTINCT s.report_id, s.finding, d.kind
        FROM register_deficiencies d JOIN register_statements s ON s.id = d.statement_id) AS each_kind
    GROUP BY report_id, finding),
main AS (
    SELECT a.*, s.finding, {_MAIN_AMOUNT.format(by="a.report_id, s.finding")}
    FROM register_amounts a JOIN register_statements s ON s.id = a.statement_id WHERE a.headline)
SELECT f.report_id, r.external_id, r.year, f.finding, f.ref, f.subject, coalesce(f.programme, tags.programs) AS program,
    s.text AS condition, s.page, s.id AS statement_id, kinds.deficiencies, main.value AS amount, main.currency,
    main.kind, main.basis, f.severity, f.repeat, coalesce(nullif(f.response, 'none_recorded'), g.response) AS response,
    told.follow_up, tellers.followed_up_by, tags.states, r.title, r.auditee, r.published, g.corrected
FROM register_findings f JOIN reports r ON r.id = f.report_id
JOIN register_reports g ON g.report_id = f.report_id
JOIN said ON said.report_id = f.report_id AND said.finding = f.finding
JOIN register_statements s ON s.id = said.first
LEFT JOIN tags ON tags.report_id = f.report_id
LEFT JOIN told ON told.report_id = f.report_id AND told.finding = f.finding
LEFT JOIN tellers ON tellers.report_id = f.report_id AND tellers.finding = f.finding
LEFT JOIN kinds ON kinds.report_id = f.report_id AND kinds.finding = f.finding
LEFT JOIN main ON main.report_id = f.report_id AND main.finding = f.finding AND main.place = 1
ORDER BY f.report_id, f.finding
"""


def audits(register: Register, scope: Collection[int] | None = None) -> list[Row]:
    return register.query(_AUDITS, scope=scope, whole=True).records()


def findings(register: Register, scope: Mapping[int, Collection[int] | None] | None = None) -> list[Row]:
    """Those in which the auditors state a fault. `scope`: for each report, its findings that count, or None for all."""
    rows: list[Row] = register.query(FINDINGS_SQL, scope=scope, whole=True).records()
    chosen = scope or {}
    return [row for row in rows if (some := chosen.get(row["report_id"])) is None or row["finding"] in some]
