"""How much support is enough: `majority`, `unanimous`, `all_but_one`, `any`, a count or a share."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator

NAMED_THRESHOLDS = ("majority", "unanimous", "all_but_one", "any")
_SHARE = re.compile(r"[0-9]{1,3}(\.[0-9]{1,9})?%|[0-9]{1,4}/[1-9][0-9]{0,3}|0?\.[0-9]{1,9}")
_COUNT = re.compile(r"[1-9][0-9]{0,3}")

# An option, or None from a voter that counts but backs nothing; and the voter's weight.
Vote = tuple[str | None, Fraction | int]


@lru_cache(maxsize=64)
def _share(threshold: str) -> Fraction:
    return Fraction(threshold[:-1]) / 100 if threshold.endswith("%") else Fraction(threshold)


def parse_threshold(value: object) -> str:
    """The threshold in its usual spelling. Raises ValueError for anything that is not one."""
    text = re.sub(r"[\s_-]+", "_", str(value).lower()).strip("_")
    number = "".join(str(value).split())
    if text in NAMED_THRESHOLDS:
        return text
    if _COUNT.fullmatch(number) or (_SHARE.fullmatch(number) and 0 < _share(number) <= 1):
        return number
    raise ValueError(
        f"use {', '.join(NAMED_THRESHOLDS)}, a count such as 3, or a share such as 80% or 2/3."
    )


Threshold = Annotated[str, BeforeValidator(parse_threshold)]


def support(votes: Iterable[Vote]) -> dict[str, Fraction | int]:
    """The weight behind each option, in the order of their ids."""
    totals: dict[str, Fraction | int] = {}
    for option, weight in votes:
        if option is not None:
            totals[option] = totals.get(option, 0) + weight
    return dict(sorted(totals.items()))


def reaches(threshold: str, option: str, votes: list[Vote]) -> bool:
    """Exact arithmetic: 2 of 3 meets `2/3`, and 0.1 + 0.2 ties with 0.3."""
    behind = sum(weight for vote, weight in votes if vote == option)
    total = sum(weight for _, weight in votes)
    others = sum(vote != option for vote, _ in votes)
    match threshold:
        case "any":
            return behind > 0
        case "majority":
            return 2 * behind > total
        case "unanimous":
            return behind > 0 and others == 0
        case "all_but_one":
            return 2 * behind > total and others <= 1
    return behind > 0 and behind >= (
        int(threshold) if threshold.isdigit() else _share(threshold) * total
    )


def leaders(threshold: str, votes: list[Vote]) -> list[str]:
    """The largest of the options that reach the threshold. More than one is a tie."""
    reached = {o: w for o, w in support(votes).items() if reaches(threshold, o, votes)}
    return [option for option, weight in reached.items() if weight == max(reached.values())]


def describe_threshold(threshold: str) -> str:
    """Reads well before "of the seats"."""
    words = {
        "majority": "more than half",
        "unanimous": "all",
        "all_but_one": "all but one, and more than half,",
        "any": "the largest group",
    }
    return words.get(threshold, f"at least {threshold}")
