import pytest

from kp_core.text.cleaning import clean
from tests.kp_core.text.examples import blocks

BODIES = ["Holiday pay accrues monthly.", "Sick leave needs a note.", "Parental leave is paid."]


@pytest.mark.parametrize(
    "page",
    [
        "Staff Handbook 2024 | {number}\n{body}\nDo not copy.\n\f",
        "Staff Handbook\r\n\r\n{body}\r\n\r\nPage {number} of 3\r\nAll rights reserved\r\n",
        "Справочник\n{body}\n\n- {number} -\n",
    ],
)
@pytest.mark.parametrize("count", [2, 3])
def test_running_headers_and_footers_go(page, count):
    text = "".join(page.format(number=number, body=body) for number, body in enumerate(BODIES[:count], 1))
    assert " ".join(blocks(clean(text))) == " ".join(BODIES[:count])


def test_any_other_line_that_recurs_counts_once():
    text = "".join(f"Trail shoe\n\n{body}\n\n" for body in BODIES)
    assert blocks(clean(text)) == ["Trail shoe", *BODIES]


def test_pages_that_are_all_alike_keep_their_text():
    assert blocks(clean("Fire exit.\n\n\f" * 2)) == ["Fire exit."] * 2


@pytest.mark.parametrize(
    "text",
    [
        "Trail shoe\n\nIt grips.\n\nTrail shoe\n\nIt drains.",
        "".join(f"{verb} the United\nStates.\n" for verb in ("Visit", "Leave", "Cross")),
        "Team\n\nMate\n\nTame\n\nMeat\n\nSTOP\n\nPOTS\n\nTOPS",
    ],
)
def test_two_copies_wrapped_sentences_and_anagrams_stay(text):
    assert clean(text) == text
