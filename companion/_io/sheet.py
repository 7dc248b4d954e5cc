"""The wanted columns of a user's table, and their cells as checked numbers and labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from companion._core.checks import Floats, quoted, require
from companion._core.progress import progress
from companion._io.cells import MISSING, TWO_WAYS, as_number, as_text, decimal_marks, ungrouped
from companion._io.columns import Match
from companion._io.labels import are_sides, look, meanings, respelt

_ROUNDING = 0.051  # Two columns that differ by no more are one measurement, rounded two ways.


class Source(NamedTuple):
    """Where the data came from, how the headings were understood, and what the reader noticed."""

    place: str
    rows: int
    used: dict[str, str]
    unused: list[str]
    notes: list[str]


def name_rows(rows: Sequence[Any]) -> str:
    """Such as "row 4" or "rows 4, 9", with a long list cut short."""
    more = f" and {len(rows) - 10:,} more" if len(rows) > 10 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:10]))}{more}"


@dataclass
class Sheet:
    """A table as it was found: columns by position, and rows by the numbers that messages quote.

    ``chosen`` has the headings that the user named. ``not_missing`` names any words that usually
    mean "missing" but are real values in one column.
    """

    table: pd.DataFrame
    header: list[str]
    matches: dict[str, Match]
    chosen: Mapping[str, str | None]
    place: str
    from_file: bool
    not_missing: dict[str, set[str]] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __contains__(self, name: str) -> bool:
        return name in self.matches

    def __getitem__(self, name: str) -> pd.Series:
        return self.table[self.matches[name].at]

    def heading(self, name: str) -> str:
        return self.header[self.matches[name].at]

    def spare(self) -> dict[int, str]:
        """The positions and headings of the columns that play no part."""
        taken = {match.at for match in self.matches.values()}
        return {at: self.header[at] for at in self.table if at not in taken and self.header[at]}

    def require(self, ok: Any, name: str, expected: str) -> None:
        """Refuse the first row of a column for which ``ok`` is false, quoting it as typed."""
        if not np.all(ok):
            require(ok, self.text(name), f"column {quoted(self.heading(name))}", expected)

    def require_column(self, name: str, remedy: str = "") -> None:
        if name not in self:
            remedy = (
                remedy or f"if it has another heading, pass columns={{{name!r}: 'its heading'}}"
            )
            found = ", ".join(map(quoted, self.header[:40]))
            raise ValueError(f"{self.place} has no column for {name}, only {found}; {remedy}")

    def ignore_if_empty(self, names: Iterable[str]) -> None:
        """Treat an optional column that nobody filled in as absent."""
        for name in names:
            if name in self and self._lacks(name, {""}).all():
                self.notes.append(f"Column {self.heading(name)!r} is empty, and was ignored.")
                del self.matches[name]

    def use(self, name: str, *, is_label: bool = False) -> None:
        """Count a column as read, unless another could be meant and would change the answer."""
        self.used.append(name)
        (at, tied, weaker), what = self.matches[name], name.replace("_", " ")
        for rival in (*tied, *weaker):
            own, other = self.header[at], self.header[rival]
            if self.text_at(rival).equals(self.text_at(at)) or not self.text_at(rival).any():
                continue
            gaps = 0 if is_label else np.abs(self.numbers_at(rival) - self.numbers_at(at))
            if rival in tied or np.any(gaps > _ROUNDING):
                remedy = "give each its own heading, in a single row of headings"
                if own != other and name not in self.chosen:
                    choices = (f"columns={{{name!r}: {heading!r}}}" for heading in (own, other))
                    remedy = "choose with " + " or ".join(choices)
                raise ValueError(
                    f"{self.place} has more than one column for {name}, {own!r} and {other!r}, "
                    f"and they differ; {remedy}"
                )
            if is_label or np.isnan(gaps).all():
                self.notes.append(
                    f"Column {own!r} was used, though {other!r} could also be the {what}. To use "
                    f"that, pass columns={{{name!r}: {other!r}}}."
                )

    def keep_complete(
        self, values: Iterable[str], labels: Iterable[str], drop: bool | None
    ) -> None:
        """Use these columns, and refuse or drop the rows that lack any of them.

        A label is missing only if it is empty, since "NA" may be someone's initials. With
        ``drop=None``, dropping is not on offer.
        """
        gaps = {n: self._lacks(n, MISSING - self.not_missing.get(n, set())) for n in values}
        labels = [name for name in labels if name in self]
        gaps |= {name: self._lacks(name, {""}) for name in labels}
        for name in gaps:
            self.use(name, is_label=name in labels)
        lacking = np.any(list(gaps.values()), axis=0)
        if not lacking.any():
            return
        where = name_rows(self.table.index[lacking])
        names = " or ".join(repr(self.heading(name)) for name in gaps if gaps[name].any())
        if lacking.all():
            raise ValueError(
                f"every row of {self.place} lacks {names}; fill in or remove an empty column"
            )
        # Where most rows lack a label, an empty cell is likelier to mean "as above" or "none".
        if sparse := [name for name in labels if gaps[name].mean() > 0.5]:
            raise ValueError(
                f"column {self.heading(sparse[0])!r} is empty in most rows of {self.place}; give "
                "every row its label, or remove the column"
            )
        if not drop:
            other = ", or pass drop_missing=True to leave such rows out and have them counted"
            each = ", nor for ".join(
                f"{self.heading(name)!r} in {name_rows(self.table.index[gap])}"
                for name, gap in gaps.items()
                if gap.any()
            )
            raise ValueError(
                f"{self.place} has no value for {each}; fill them in"
                + ("" if drop is None else other)
            )
        self.table = self.table[~lacking]
        self.notes.append(
            f"Missing values of {names} led to {lacking.sum():,} of {len(lacking):,} rows being "
            f"dropped ({where}). If those differ from the rest, the results are biased."
        )

    def text(self, name: str) -> pd.Series:
        return self.text_at(self.matches[name].at)

    def text_at(self, at: int) -> pd.Series:
        column = self.table[at]
        if self.from_file:
            return column
        codes, distinct = np.arange(len(column)), column
        if column.dtype != object:  # Among objects, True would pass for 1.
            codes, distinct = pd.factorize(column, use_na_sentinel=False)
        texts = np.array([as_text(cell) for cell in distinct.tolist()], dtype=object)
        return pd.Series(texts[codes], column.index, dtype=object)

    def numbers_at(self, at: int) -> Floats:
        """Whatever numbers a column holds, with NaN for its other cells."""
        if pd.api.types.is_numeric_dtype(self.table[at]):
            return self.table[at].to_numpy(dtype=float, na_value=np.nan)
        return np.array([as_number(cell, "D") for cell in self.text_at(at).tolist()])

    def numbers(
        self, name: str, unit: str = "", *, zero: Sequence[str] = (), expected: str = "a number"
    ) -> pd.Series:
        """A column of floats below a thousand. A cell may have a ``unit``, or spell ``zero``."""
        if pd.api.types.is_numeric_dtype(self[name]):
            numbers = self[name].astype(float)
        else:
            cells = progress(self.text(name).tolist(), f"Reading {self.heading(name)}")
            read = [0.0 if cell.lower() in zero else as_number(cell, unit) for cell in cells]
            numbers = pd.Series(read, self.table.index, dtype=float)
        self.require(np.isfinite(numbers), name, expected)
        return numbers

    def large_numbers(self, name: str, decimal: str | None) -> pd.Series:
        """A column of floats of any size, in which "2,450" reads two ways."""
        require(decimal in (None, ".", ","), str(decimal), "decimal", "'.' or ','")
        if pd.api.types.is_numeric_dtype(self[name]):
            return self.numbers(name)
        cells = self.text(name)
        mark = decimal or self._decimal_mark(name)
        numbers = cells.map(lambda cell: as_number(ungrouped(cell, mark))).astype(float)
        self.require(np.isfinite(numbers), name, "a number")
        return numbers

    def labels(self, name: str, *, by_meaning: bool = False) -> pd.Series:
        """A column as typed. With ``by_meaning``, "Male" and "m" take the first one's spelling."""
        labels = self.text(name)
        distinct = pd.Series(labels.unique(), dtype=object)
        for label in distinct[
            distinct.str.lower().isin(["na", "n/a", "#n/a", "nan", "null", "?", "."])
        ]:
            self.notes.append(
                f"In column {self.heading(name)!r}, {label!r} was read as a label like any other. "
                "If it means unknown, empty those cells."
            )
        if by_meaning:
            return respelt(labels, meanings(labels))
        looks = distinct.map(look)
        if (alike := looks.duplicated()).any():
            pair = [quoted(label) for label in distinct[looks == looks[alike].iloc[0]]]
            self.notes.append(
                f"In column {self.heading(name)!r}, labels that look alike, such as "
                f"{pair[0]} and {pair[1]}, were kept apart."
            )
        return labels

    def keys(self, name: str) -> pd.Series:
        """Identifiers as typed, with one spelling for each side, so that files can be matched."""
        labels = self.text(name)
        if name == "eye" and are_sides(labels):
            return labels.map(meanings(labels) | {"": ""})
        return labels

    def source(self) -> Source:
        used = {name: self.heading(name) for name in self.used}
        read = {self.matches[name].at for name in used}
        unused = [heading for at, heading in enumerate(self.header) if heading and at not in read]
        return Source(self.place, len(self.table), used, unused, self.notes)

    def _decimal_mark(self, name: str) -> str:
        """As the column's own cells prove it, or else the rest of the table's."""
        cells = self.text(name)
        unclear = cells.str.fullmatch(TWO_WAYS).to_numpy(dtype=bool)
        marks = decimal_marks(cells)
        if not marks and cells.str.fullmatch(r"[1-9]\d\d").any() and cells.str.contains(",").any():
            return "."  # 891 beside 1,236.
        if not marks:
            marks = decimal_marks(c for m in self.matches.values() for c in self.text_at(m.at))
            # Many programs write a point, whatever the custom of the people who type beside them.
            if not cells[unclear].str.contains(",").any():
                marks |= {"."}
        if len(marks) != 1:
            remedy = "pass decimal='.' if a comma marks thousands, or decimal=',' if a point does"
            self.require(~unclear, name, f"a number that reads only one way; {remedy}")
        return max(marks, default=".")

    def _lacks(self, name: str, words: set[str]) -> Any:
        if pd.api.types.is_numeric_dtype(self[name]):
            return self[name].isna().to_numpy()
        return np.array([cell.lower() in words for cell in self.text(name).tolist()], dtype=bool)
