"""Single audits, from the Federal Audit Clearinghouse's API."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.ingest.publishers.service import Rate, Service
from tieout.ingest.tables.clearinghouse import external_id_of

Row = dict[str, Any]

_PAGE = 20_000
_IDS = 100
"""In one address."""
_ORDERS = {
    "general": "report_id",
    "findings": "report_id,reference_number,award_reference",
    "findings_text": "report_id,finding_ref_number",
    "corrective_action_plans": "report_id,finding_ref_number",
    "federal_awards": "report_id,award_reference",
    "resubmission": "report_id",
}
"""Without a whole order, pages may skip and repeat rows."""
_GENERAL = "report_id,auditee_uei,audit_year,fac_accepted_date,auditee_name,auditee_state,auditor_firm_name"
_COLUMNS = {"general": f"{_GENERAL},resubmission_status"}
"""The rest of `general` is people's names and addresses."""


def fac_service(settings: Settings, tell: Callable[[str], None]) -> Service:
    if not settings.fac_api_key:
        raise UsageError("The Clearinghouse needs a key, which is free at api.data.gov. Set TIEOUT_FAC_API_KEY to it.")
    key = settings.fac_api_key.get_secret_value().strip()
    return Service("The Clearinghouse", settings.fac_url, Rate(1_000, 3_600), key, "TIEOUT_FAC_API_KEY", tell)


class SingleAudits:
    batch = 5 * _IDS

    def __init__(self, service: Service, years: Sequence[int], states: Sequence[str], program: str | None) -> None:
        self._service, self._program = service, program
        self._years = {"audit_year": _among([str(year) for year in years])}
        self._states = {"auditee_state": _among(states)} if states else {}

    def listing(self) -> dict[str, str]:
        audits = self._rows("general", self._years | self._states | {"select": "report_id,audit_year"})
        if self._program and audits:
            wanted = self._years | _of_program(self._program) | {"select": "report_id,award_reference"}
            funded = {row["report_id"] for row in self._rows("federal_awards", wanted)}
            audits = [row for row in audits if row["report_id"] in funded]
        return {external_id_of(row["report_id"], row.get("audit_year")): row["report_id"] for row in audits}

    def files(self, ids: Sequence[str]) -> Mapping[str, bytes]:
        files = {}
        for table in _ORDERS:
            rows = []
            for start in range(0, len(ids), _IDS):
                wanted = {"report_id": _among(ids[start : start + _IDS]), "select": _COLUMNS.get(table, "*")}
                rows += self._rows(table, wanted)
            if rows:
                files[f"{table}.json"] = json.dumps(rows).encode()
        return files if "general.json" in files else {}

    def _rows(self, table: str, filters: Mapping[str, str]) -> list[Row]:
        """A server may send fewer rows than were asked for, so only an empty page is the last."""
        headers = {"X-Api-Key": self._service.key, "Accept-Profile": "api_v1_1_0"}
        rows: list[Row] = []
        last = None
        while True:
            params = {**filters, "order": _ORDERS[table], "limit": _PAGE, "offset": len(rows)}
            page = self._service.call(table, _page, params=params, headers=headers)
            if not page:
                return rows
            if page == last:
                raise Stopped(f"{self._service.name} sent the same page of {table} twice. Try again later.")
            rows += page
            last = page


def _page(content: bytes) -> list[Row]:
    rows = json.loads(content)
    if not isinstance(rows, list) or not all(isinstance(row, dict) and row.get("report_id") for row in rows):
        raise ValueError("it is not a list of rows")
    return rows


def _among(values: Sequence[str]) -> str:
    return f"eq.{values[0]}" if len(values) == 1 else f"in.({','.join(values)})"


def _of_program(program: str) -> dict[str, str]:
    """By its assistance listing number, or by words of its name."""
    if number := re.fullmatch(r"(\d\d)\.(\w{3})", program.strip()):
        return {"federal_agency_prefix": f"eq.{number[1]}", "federal_award_extension": f"eq.{number[2]}"}
    return {"federal_program_name": f"ilike.*{program.strip()}*"}
