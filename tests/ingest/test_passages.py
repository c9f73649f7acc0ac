import random

from tieout.ingest.passages import cut

SUBJECTS = ("roads", "ports", "parks", "schools", "clinics")


def page(subject):
    return f"The office reviewed {subject} and found that the agency\nhad kept no records of any kind about {subject}."


def test_pages_are_numbered_and_their_headers_and_footers_left_out():
    text = "\f".join(f"State Auditor\n{page(subject)}\nReport 21-4 | {n}" for n, subject in enumerate(SUBJECTS, 1))
    expected = [(n, page(subject).replace("\n", " ")) for n, subject in enumerate(SUBJECTS, 1)]
    assert [(passage.page, passage.text) for passage in cut(text)] == expected


def test_a_footer_does_not_end_up_inside_a_sentence():
    text = "".join(
        f"The agency paid for {subject} that the contractor had\n"
        f"Auditor | Report 21-4 | Page {n}\nnever inspected among the {subject}.\n"
        for n, subject in enumerate(SUBJECTS, 1)
    )
    passages = cut(text)
    whole = " ".join(passage.text for passage in passages)
    assert "for parks that the contractor had never inspected among the parks." in whole
    assert "Page" not in whole
    assert {passage.page for passage in passages} == {None}, "nothing shows whether the line opens or closes its page"


def test_page_lines_that_close_each_page_number_it():
    text = "".join(f"{page(subject)}\nPage {n} of 5\n" for n, subject in enumerate(SUBJECTS, 1))
    assert [passage.page for passage in cut(text)] == [1, 2, 3, 4, 5]


def test_a_mention_of_a_page_is_not_a_footer():
    text = "The table is on page 4.\nThe table is on page 5.\nThe table is on page 6."
    assert " ".join(passage.text for passage in cut(text)).split() == text.split()


def test_no_word_is_lost_and_no_passage_is_too_long():
    chance = random.Random(1)
    for _ in range(30):
        words = chance.choices(
            ["claim", "Paid", "late.", "\n", "\n\n", "•", "$5,", "β"], [40, 5, 2, 1, 0.05, 0.2, 1, 1], k=3000
        )
        passages = cut(text := " ".join(words))
        assert " ".join(passage.text for passage in passages).split() == text.split()
        assert max(len(passage.text) for passage in passages) <= 4000
