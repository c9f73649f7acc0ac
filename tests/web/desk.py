"""A small audit as a PDF, whose third page is a picture."""

from tests.pdfs import Picture, flow, pdf

FERRIES = "What have audits found about ferry subsidies?"
FAULT = "The Harbor Authority did not keep ferry logs for 12 of the 40 trips that we tested, and overpaid $86,400."


def ferry_pdf():
    return pdf(
        flow("# Audit of Ferry Subsidies", "Report No. 2021-07", "Office of the State Auditor", "March 3, 2021"),
        flow(
            "## Objective",
            "Our objective was to determine whether ferry subsidies were paid only for trips that took place.",
            "## Findings",
            FAULT,
            "This occurred because nobody compared the invoices with the logs before the ferry subsidies were paid.",
            "## Recommendations",
            "We recommend that the Harbor Authority recover $86,400 from the ferry operator.",
        ),
        Picture(2, 2, b"\xff" * 4),
    )
