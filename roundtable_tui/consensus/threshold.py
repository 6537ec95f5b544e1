"""How much support is enough: `majority`, `unanimous`, `all_but_one`, `any`, a count or a share."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

NAMED_THRESHOLDS = ("majority", "unanimous", "all_but_one", "any")
# 80%, 2/3 or 0.8.
_SHARE = re.compile(r"[0-9]{1,3}(\.[0-9]{1,9})?%|[0-9]{1,4}/[1-9][0-9]{0,3}|0?\.[0-9]{1,9}")
_COUNT = re.compile(r"[1-9][0-9]{0,3}")

# Never a float, so that 2 of 3 meets `2/3`, and 0.1 + 0.2 ties with 0.3.
Weight = Fraction | int


class Vote(NamedTuple):
    """The vote of one seat, or of one panel."""

    # None from a voter that counts towards the total but backs no option.
    option: str | None
    weight: Weight = 1


def parse_threshold(value: object) -> str:
    """Return a threshold in its canonical spelling, or raise ValueError if it is not one."""
    name = re.sub(r"[\s_-]+", "_", str(value).lower()).strip("_")
    if name in NAMED_THRESHOLDS:
        return name
    number = "".join(str(value).split())
    if _COUNT.fullmatch(number) or (_SHARE.fullmatch(number) and 0 < _parse_share(number) <= 1):
        return number
    raise ValueError(
        f"use {', '.join(NAMED_THRESHOLDS)}, a count such as 3, or a share such as 80% or 2/3."
    )


Threshold = Annotated[str, BeforeValidator(parse_threshold)]


def describe_threshold(threshold: str) -> str:
    """Return a phrase that reads well before "of the seats"."""
    phrases = {
        "majority": "more than half",
        "unanimous": "all",
        "all_but_one": "all but one, and more than half,",
        "any": "the largest group",
    }
    return phrases.get(threshold, f"at least {threshold}")


def total_weight(votes: Iterable[Vote]) -> Weight:
    return sum(vote.weight for vote in votes)


def weight_by_option(votes: Iterable[Vote]) -> dict[str, Weight]:
    """Sum the weight behind each option, ordered by option id."""
    totals: dict[str, Weight] = {}
    for option, weight in votes:
        if option is not None:
            totals[option] = totals.get(option, 0) + weight
    return dict(sorted(totals.items()))


def reaches_threshold(threshold: str, option: str, votes: list[Vote]) -> bool:
    in_favour = [vote for vote in votes if vote.option == option]
    support = total_weight(in_favour)
    if support <= 0:
        return False
    total = total_weight(votes)
    other_voters = len(votes) - len(in_favour)
    match threshold:
        case "any":
            return True
        case "majority":
            return 2 * support > total
        case "unanimous":
            return other_voters == 0
        case "all_but_one":
            return 2 * support > total and other_voters <= 1
        case count if count.isdigit():
            return support >= int(count)
        case share:
            return support >= _parse_share(share) * total


def leading_options(threshold: str, votes: list[Vote]) -> list[str]:
    """Return the best supported of the options that reach the threshold. Several are a tie."""
    qualified = {
        option: weight
        for option, weight in weight_by_option(votes).items()
        if reaches_threshold(threshold, option, votes)
    }
    most = max(qualified.values(), default=0)
    return [option for option, weight in qualified.items() if weight == most]


@lru_cache(maxsize=64)
def _parse_share(share: str) -> Fraction:
    if share.endswith("%"):
        return Fraction(share.removesuffix("%")) / 100
    return Fraction(share)
