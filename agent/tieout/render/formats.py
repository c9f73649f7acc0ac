"""The forms in which a run can be exported, by file extension."""

from typing import NamedTuple


class Format(NamedTuple):
    name: str
    holds: str
    media_type: str


_OFFICE = "application/vnd.openxmlformats-officedocument"

FORMATS = {
    "docx": Format("Word", "The report, with quotations in footnotes", f"{_OFFICE}.wordprocessingml.document"),
    "xlsx": Format("Excel", "The tie-out workbook, with the review", f"{_OFFICE}.spreadsheetml.sheet"),
    "csv": Format("CSV", "Every piece of evidence", "text/csv"),
    "ris": Format("RIS", "The sources, for a reference manager", "application/x-research-info-systems"),
    "zip": Format("Zip", "The whole run and its review", "application/zip"),
    "md": Format("Markdown", "The report as plain text", "text/markdown"),
    "html": Format("HTML", "The report as one offline file", "text/html"),
}
