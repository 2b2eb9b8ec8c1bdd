"""The bounds and defaults that the functions, the commands and the endpoints share."""

from typing import Literal

from kp_core.errors import OptionError

Order = Literal["frequent", "distinctive"]

SIZE = 10
MOST_SIZE = 1000
MOST_OFFSET = 9000
MOST_QUERY_CHARACTERS = 500
MOST_CHOSEN = 20
DEPTH = 2000
MOST_DEPTH = 10_000


def check_lengths(*typed: str) -> None:
    for text in typed:
        check("the length of a query, prefix or value", len(text), 0, MOST_QUERY_CHARACTERS)


def check(name: str, value: float, least: float, most: float) -> None:
    """Refuse a number outside its bounds."""
    if not least <= value <= most:
        raise OptionError(f"{name} must be from {least:,} to {most:,}, not {value:,}")
