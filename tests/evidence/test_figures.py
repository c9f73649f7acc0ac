import pytest

from tieout.evidence.citations import cite, cited, uncited
from tieout.text.figures import figures, money_in, write_money


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,234,567 and $5.10", [("money", 1_234_567, 1), ("money", 5.1, 0.01)]),
        ("$1.2 million, $3B, $230,000", [("money", 1.2e6, 1e5), ("money", 3e9, 1e9), ("money", 230_000, 1e4)]),
        ("$1 to $2 million", [("money", 1e6, 1e6), ("money", 2e6, 1e6)]),
        ("ninety-two percent, 4.5%", [("percent", 92, 1), ("percent", 4.5, 0.1)]),
        ("a dozen, one hundred and five", [("count", 12, 1), ("count", 105, 1)]),
        ("three-quarters of them, half of it", [("fraction", 75, 1), ("fraction", 50, 1)]),
        ("FY2003 and 2004-06", [("year", 2003, 1), ("year", 2004, 1), ("year", 2006, 1)]),
        ("June 30, 2005", [("day", 30, 1), ("year", 2005, 1)]),
        ("CMS-64, A-04-15-06182, 1923(g)", [("code", 0, 1)] * 3),
        ("(1) a third party, (2) no one, the first half of it", []),
    ],
)
def test_each_figure_has_its_kind_value_and_precision(text, expected):
    assert [(figure.kind, figure.value, figure.step) for figure in figures(text)] == expected


def test_a_hedge_is_read_on_either_side():
    found = figures("At least $5, roughly 6, $7 or more, up to 8 percent, nearly 9 and 10")
    assert [(figure.hedge, figure.bound) for figure in found] == [
        ("at least", "above"),
        ("roughly", "about"),
        ("or more", "above"),
        ("up to", "below"),
        ("nearly", "nearly"),
        (None, None),
    ]


def test_a_citation_inside_a_quotation_cites_nothing():
    text = f"It said “cite [Report 999] here” {cite([7, 3, 7])}."
    assert cited(text) == [7, 3]
    assert uncited(text) == "It said “cite [Report 999] here”."


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("£4.7 million", 4.7e6, "GBP"),
        ("4.7 million pounds", 4.7e6, "GBP"),
        ("GBP4,000", 4000, "GBP"),
        ("€4.7m", 4.7e6, "EUR"),
        ("EUR 4,7 million", 4.7e6, "EUR"),
        ("€1.234,50", 1234.5, "EUR"),
        ("€1 234 567", 1_234_567, "EUR"),
        ("three million euros", 3e6, "EUR"),
        ("US$3", 3, "USD"),
        ("five million dollars", 5e6, "USD"),
        ("C$5", 5, "CAD"),
        ("$5 million CAD", 5e6, "CAD"),
    ],
)
def test_money_has_its_currency(text, value, currency):
    assert [(each.text, each.value, each.currency) for each in money_in(f"It lost {text} in 2019.")] == [
        (text, value, currency)
    ]


def test_a_weight_is_no_money():
    assert money_in("It bought 4 million pounds of beef, in boxes that weighed 50 pounds.") == []


def test_a_sum_is_written_in_its_currency():
    assert [write_money(1234567.5), write_money(-5, "CHF")] == ["$1,234,567.50", "-CHF 5"]
    assert write_money(4_680_000, "GBP", rounded=True) == "£4.7 million"
