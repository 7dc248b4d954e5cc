"""Rebuild the four tables of Moorfields letter scores from the file of visits.

FILE is a CSV with one row a visit, and the columns patID, eye, time (days since the first
injection), va (the letter score) and inj (true if the eye was injected that day).
"""

from pathlib import Path

import numpy as np
import pandas as pd
from rebuilding import rebuild

SHIPPED = Path(__file__).resolve().parents[1] / "companion" / "teaching" / "counts"
EYE = ["patID", "eye"]
YEAR, WINDOW = 365, 60
PAIR_GAP = (14, 70)
BASELINE_BANDS = {"0-35": 0, "36-54": 36, "55-69": 55, "70-79": 70, "80-100": 80}
FINAL_BANDS = {"below 70": 0, "70": 70, "above 70": 71}


def read_visits(path: Path) -> pd.DataFrame:
    """The visits that have a score, in order of time within each eye."""
    visits = pd.read_csv(path, usecols=[*EYE, "time", "va", "inj"]).dropna(subset="va")
    return visits.astype({"va": "Int64"}).sort_values([*EYE, "time"])


def quiet_pairs(visits: pd.DataFrame) -> pd.DataFrame:
    """Successive visits after the first year, a few weeks apart, with an injection at neither.

    Each patient gives only their earliest pair, so that the pairs are independent.
    """
    following = visits.groupby(EYE)[["time", "va", "inj"]].shift(-1)
    quiet = (
        (visits["time"] > YEAR)
        & (following["time"] - visits["time"]).between(*PAIR_GAP)
        & visits["inj"].eq(False)
        & following["inj"].eq(False)
    )
    pairs = visits.assign(first=visits["va"], second=following["va"])[quiet]
    return pairs.sort_values(["time", "eye"]).drop_duplicates("patID")[["first", "second"]]


def first_years(visits: pd.DataFrame) -> pd.DataFrame:
    """What became of each eye that has a score on the day of its first injection."""
    baseline = visits[visits["time"] == 0].groupby(EYE)["va"].first()
    # Of two visits equally near to one year, the earlier is taken.
    timed = visits.assign(away=(visits["time"] - YEAR).abs()).sort_values(["away", "time"])
    final = timed[timed["away"] <= WINDOW].groupby(EYE)["va"].first().reindex(baseline.index)
    last = visits[visits["time"] < YEAR - WINDOW].groupby(EYE)["va"].last().reindex(baseline.index)
    came_later = visits.groupby(EYE)["time"].max().reindex(baseline.index) > YEAR + WINDOW
    seen = np.select([final.notna(), came_later], ["at one year", "only later"], "never again")
    return pd.DataFrame(
        {
            "baseline": banded(baseline, BASELINE_BANDS),
            "change": final - baseline,
            "final": banded(final, FINAL_BANDS),
            "seen": seen,
            "last_change": last - baseline,
        }
    )


def banded(scores: pd.Series, lowest: dict[str, int]) -> pd.Series:
    edges = [*lowest.values(), np.inf]
    return pd.cut(scores.astype(float), edges, right=False, labels=list(lowest))


def count_tables(visits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each table by its name. A blank is counted like any other value."""
    eyes = first_years(visits)
    rows = {
        "letters_scores": visits[["va"]].rename(columns={"va": "score"}),
        "letters_pairs": quiet_pairs(visits),
        "letters_year": eyes[["baseline", "change", "final"]],
        "letters_follow_up": eyes[["seen", "last_change"]],
    }
    return {
        name: frame.groupby(list(frame), dropna=False, observed=True)
        .size()
        .reset_index(name="count")
        for name, frame in rows.items()
    }


def main() -> None:
    rebuild(lambda path: count_tables(read_visits(path)), SHIPPED, __doc__)


if __name__ == "__main__":
    main()
