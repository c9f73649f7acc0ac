import pytest

from tieout.text.dates import AmbiguousDate, long_date, order_of, read_date
from tieout.text.money import AmbiguousAmount, mark_of, read_amount, scale_in

DAY = (
    *(
        "2021-03-24",
        "2021/3/24",
        "20210324",
        "3/24/2021",
        "24.03.2021",
        "24-03-21",
        "March 24, 2021",
        "24th of March 2021",
    ),
    *(
        "24-Mar-21",
        "Wed, 24 Mar 2021 10:00:00 GMT",
        "2021-03-24T23:30:00-05:00",
        "3/24/21 1:05 PM",
        "44279",
        "1616544000000",
    ),
)
AMOUNTS = {
    **{"$1,234": 1234, "(500)": -500, "$(1,500.25)": -1500.25, "-$5": -5, "500-": -500, "1.2M": 1_200_000},
    **{"$3.4 billion": 3.4e9, "750k": 750_000, "USD 1 234 567": 1_234_567, "1.234,50": 1234.5, "1.2E+06": 1_200_000},
    **{"0.125": 0.125, "12%": None, "5 to 10": None, "10 20": None, "1,23,4": None, "about": None, "inf": None},
}


@pytest.mark.parametrize("text", DAY)
def test_a_day_is_read_in_any_usual_spelling(text):
    assert read_date(text) == "2021-03-24"


def test_a_date_is_no_more_exact_than_it_was_written():
    texts = ("Sept. 2021", "Sep-21", "9/2021", "FY 2021", "2021.0", "March 5", "Spring")
    assert [read_date(text) for text in texts] == ["2021-09", "2021-09", "2021-09", "2021", "2021", None, None]


def test_a_date_is_written_as_americans_read_it():
    dates = ("2017-03-03", "2017-03", "2017", "undated")
    assert [long_date(date) for date in dates] == ["March 3, 2017", "March 2017", "2017", "undated"]


def test_a_year_of_two_digits_is_never_far_in_the_future():
    assert [read_date(text) for text in ("3-Mar-68", "Mar 3, 05")] == ["1968-03-03", "2005-03-03"]


def test_a_date_that_reads_two_ways_is_never_guessed():
    with pytest.raises(AmbiguousDate, match="--dates"):
        read_date("03/04/2021")
    assert read_date("03/04/2021", order_of(["03/04/2021", "13/04/2021"])) == "2021-04-03"
    assert order_of(["13/04/2021", "04/13/2021"]) is None


@pytest.mark.parametrize(("text", "value"), AMOUNTS.items())
def test_an_amount_is_read_as_people_write_it(text, value):
    assert read_amount(text) == value


def test_an_amount_that_reads_two_ways_is_never_guessed():
    with pytest.raises(AmbiguousAmount, match="--decimal"):
        read_amount("1.234")
    with pytest.raises(AmbiguousAmount):
        read_amount("1,234", usual=None)
    assert read_amount("1.234", mark_of(["1.234", "7,5"])) == 1234


def test_a_heading_gives_the_unit_of_its_column():
    headings = ("Amount ($ millions)", "Amount ($000)", "Amount ($M)", "Amount (USD)", "Amount 2000")
    assert [scale_in(heading) for heading in headings] == [10**6, 1000, 10**6, 1, 1]
