"""The Simulator Sickness Questionnaire (Kennedy et al. 1993), and the VRSQ (Kim et al. 2018) from the same answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from sealegs.detector.types import InputError

ITEMS = (
    "general discomfort", "fatigue", "headache", "eyestrain", "difficulty focusing", "increased salivation",
    "sweating", "nausea", "difficulty concentrating", "fullness of head", "blurred vision", "dizzy, eyes open",
    "dizzy, eyes closed", "vertigo", "stomach awareness", "burping",
)  # fmt: skip
ANSWERS = ("none", "slight", "moderate", "severe")

# Each subscale's weight and items, numbered from 1.
SUBSCALES = {
    "nausea": (9.54, (1, 6, 7, 8, 9, 15, 16)),
    "oculomotor": (7.58, (1, 2, 3, 4, 5, 9, 11)),
    "disorientation": (13.92, (5, 8, 10, 11, 12, 13, 14)),
}
TOTAL_WEIGHT = 3.74
VRSQ = ((1, 2, 4, 5), (3, 10, 11, 13, 14))


@dataclass(frozen=True)
class Scores:
    """SSQ subscales and total (0 to 235.62), and the VRSQ's (0 to 100)."""

    nausea: float
    oculomotor: float
    disorientation: float
    total: float
    vrsq_oculomotor: float
    vrsq_disorientation: float
    vrsq_total: float


def score(ratings: Sequence[float]) -> Scores:
    """Score 16 ratings from 0 to 3, in the order of `ITEMS`."""
    sums = {name: sum(ratings[item - 1] for item in items) for name, (_, items) in SUBSCALES.items()}
    eyes, head = (100 * sum(ratings[item - 1] for item in items) / (3 * len(items)) for items in VRSQ)
    values = [weight * sums[name] for name, (weight, _) in SUBSCALES.items()]
    values += [TOTAL_WEIGHT * sum(sums.values()), eyes, head, (eyes + head) / 2]
    return Scores(*(round(value, 2) for value in values))


def read_answers(answers: Sequence[object], *, first: int = 0) -> list[int]:
    """Ratings from 16 answers, each one of the four numbers from `first`, or one of `ANSWERS`.

    Raises:
        InputError: One is missing or out of range; the message names the item.
    """
    if len(answers) != len(ITEMS):
        raise InputError(f"there are {len(answers)} answers, and the SSQ has {len(ITEMS)}")
    known = {
        form: rating
        for rating, word in enumerate(ANSWERS)
        for form in (
            word,
            *(f"{rating + first}{end}" for end in ("", ".0", ",0", ".00", ",00", f" {word}", f" - {word}")),
        )
    }
    ratings = []
    for number, (item, answer) in enumerate(zip(ITEMS, answers, strict=True), 1):
        text = "" if answer is None else str(answer).strip().lower()
        if (rating := known.get(text)) is None:
            problem = (
                f"is {text[:30]!r}, not {first} to {first + 3} or {', '.join(ANSWERS)}" if text else "has no answer"
            )
            raise InputError(f"item {number} ({item}) {problem}")
        ratings.append(rating)
    return ratings
