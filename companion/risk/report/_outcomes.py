"""Read what happened to each person, and the columns that describe the study's design."""

import re
from typing import Any, NamedTuple

import numpy as np

from companion._core.checks import Floats, quoted, require
from companion._io.cells import as_number, as_text
from companion._io.columns import plain
from companion._io.labels import ANSWERS
from companion._io.reading import Data
from companion._io.sheet import Sheet
from companion.reports._words import listed
from companion.risk.outcomes import Outcomes

_FOLLOW_UP = re.compile(
    r"(?!.*age).*(follow|surv(?!ey)|time(?!stamp|point)|duration|days|weeks|months|years).*"
    r"|t|td|tte|fu|os|[pdre]fs"
)
_WEIGHT = re.compile(r"(sampl\w*|survey|ipw?)(weight|wt)s?|weights|wt(mec|int).*")
_MOST_OUTCOMES = 6


class Study(NamedTuple):
    """Those arguments of ``evaluate`` that say where the people and their outcomes are."""

    data: Data
    outcome: str
    group: str | None
    positive: Any
    censored: Any
    time: str | None
    horizon: float | None
    weights: str | None
    prevalence: float | None
    patient: str | None
    centre: str | None
    decimal: str | None
    drop_missing: bool
    encoding: str
    sheet: str | None


def read_outcomes(study: Study, sheet: Sheet) -> tuple[Outcomes, list[list[str]]]:
    """The outcomes, and the labels that meant no event, the event, and any competing event."""
    events = _events(sheet, study)
    outcomes = Outcomes(
        events,
        weights=_at_least_zero(sheet, "weights", study.decimal),
        patient=None if study.patient is None else sheet.labels("patient").to_numpy(),
        time=_at_least_zero(sheet, "time", study.decimal),
        horizon=study.horizon,
        prevalence=study.prevalence,
    )
    for heading in filter(None, sheet.source().unused):
        if study.time is None and _FOLLOW_UP.fullmatch(plain(heading)):
            sheet.notes.insert(
                0,
                f"Column {quoted(heading)} looks like follow-up time, and was not used. If people "
                "were followed for different lengths of time, every result below is wrong: pass "
                f"time={heading!r}, and the time that the risks are for as horizon=.",
            )
        elif study.weights is None and _WEIGHT.fullmatch(plain(heading)):
            sheet.notes.append(
                f"Column {quoted(heading)} looks like sampling weights, and was not used. If it "
                f"is, pass weights={heading!r}."
            )
    typed = sheet.text("outcome")
    return outcomes, [list(map(quoted, typed[events == kind].unique())) for kind in range(3)]


def _at_least_zero(sheet: Sheet, name: str, decimal: str | None) -> Floats | None:
    if name not in sheet:
        return None
    numbers = sheet.large_numbers(name, decimal).to_numpy()
    sheet.require(numbers >= 0, name, "a number that is 0 or more")
    return numbers


def _meaning(label: str) -> str:
    """One spelling for each outcome, so that "Yes", "TRUE" and "1.0" agree."""
    word = label.casefold() if np.isnan(number := as_number(label)) else as_text(number)
    return ANSWERS.get(word, word)


def _events(sheet: Sheet, study: Study) -> Floats:
    """0 for no event, 1 for the event, and 2 for one that competes with it."""
    typed, column = sheet.text("outcome"), f"column {sheet.heading('outcome')!r}"
    outcomes = typed.map({label: _meaning(label) for label in typed.unique()})
    common = outcomes.value_counts().index[: 2 if study.time is None else _MOST_OUTCOMES]
    names = listed(quoted(typed[outcomes == kind].iloc[0]) for kind in common)
    if len(common) == 1:
        raise ValueError(f"{column} is {names} in every row; expected both cases and controls")
    expected = f"only two outcomes, such as {names} (a competing event needs time=)"
    sheet.require(
        outcomes.isin(common), "outcome", expected if study.time is None else f"one of {names}"
    )
    if study.positive is None and set(common) - {"2"} != {"no", "yes"}:
        raise ValueError(f"{column} holds {names}; say which is the event with positive=")
    event = "yes" if study.positive is None else _meaning(as_text(study.positive))
    require(
        event in common, study.positive, "positive", f"one of the outcomes in {column}: {names}"
    )
    if study.censored is None and len(common) == 2:
        return (outcomes == event).to_numpy(dtype=float)
    require(study.time is not None, study.censored, "censored", "it only together with time=")
    quiet = "no" if study.censored is None else _meaning(as_text(study.censored))
    if quiet not in common.drop(event):
        raise ValueError(f"{column} holds {names}; say which means no event with censored=")
    return np.select([outcomes == quiet, outcomes == event], [0.0, 1.0], 2.0)
