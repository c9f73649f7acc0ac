"""A direct answer as plain text, for a terminal or a program."""

from tieout.contracts.report import Report
from tieout.render.text import one_line


def to_plain_text(report: Report) -> str:
    answer, lines = report.sections[0], list[str]()
    for claim in answer.claims:
        text = one_line(f"{claim.label}: {claim.text}" if claim.label else claim.text)
        if claim.layout == "continue" and lines:
            lines[-1] += f" {text}"
        else:
            lines.append(f"- {text}" if claim.layout == "bullet" else text)
    return "\n".join([*lines, *map(one_line, answer.notes)])
