"""The one reader of users' tables: from a frame or a file to a sheet of the wanted columns."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd

from companion._core.progress import progress
from companion._io.cells import as_text
from companion._io.columns import Match, Wanted, plain
from companion._io.files import File, open_table, require_few_rows
from companion._io.headers import Found
from companion._io.sheet import Sheet
from companion._io.strays import leave_out_strays
from companion._io.workbooks import UNCALCULATED

Data: TypeAlias = pd.DataFrame | File

PATIENT = ("patient id", "person", "person id", "subject", "subject id", "participant", "MRN")
EYE = ("eye id", "side", "laterality")
_HOLDERS = "patient pat pt hospital hosp record study NHS participant subject"
# Headings that stand in for the patient only if none of the above is there.
RECORD = tuple(
    f"{who} {what}" for who in _HOLDERS.split() for what in ("no", "num", "number", "id")
)


def read_table(
    data: Data,
    known: Mapping[str, Sequence[str]],
    *,
    columns: Mapping[str, str | None] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    arguments: Mapping[str, str] | None = None,
    after: Collection[str] = (),
    others: Sequence[str] | None = None,
) -> Sheet:
    """Those of the ``known`` columns (each with its abbreviations) that ``data`` has.

    ``columns`` gives the user's own headings, which must be there, and ``arguments`` says where the
    user gave each, if not in ``columns=``. ``after`` is as in ``Wanted``. ``others`` limits the
    remaining columns that are kept from a file, which saves memory. Empty rows are skipped.
    """
    wanted = Wanted(known, columns, after)
    if isinstance(data, pd.DataFrame):
        table = _from_frame(data, wanted)
    elif is_file(data):
        with open_table(data, wanted.count, encoding=encoding, sheet=sheet) as found:
            table = _from_file(found, wanted, others)
    else:
        raise ValueError(f"data is a {type(data).__name__}; expected a frame, path or open file")
    for name, heading in wanted.chosen.items():
        if heading is not None:
            argument = (arguments or {}).get(name, "columns")
            table.require_column(name, f"expected one headed {heading!r} (set by {argument}=)")
    if table.matches:
        leave_out_strays(table)
        if table.table.empty:
            raise ValueError(f"{table.place} has no rows of data")
    return table


def is_file(data: object) -> bool:
    return isinstance(data, str | PathLike) or pd.api.types.is_file_like(data)


def fall_back_on(sheet: Sheet, name: str, headings: Sequence[str]) -> None:
    """If nothing else is the column ``name``, take one of these that is filled in throughout."""
    for at, heading in sheet.spare().items():
        is_free = name not in sheet and name not in sheet.chosen
        if is_free and plain(heading) in map(plain, headings) and sheet.text_at(at).all():
            sheet.matches[name] = Match(at)


def _from_frame(frame: pd.DataFrame, wanted: Wanted) -> Sheet:
    require_few_rows(len(frame), "data")
    filled = np.zeros(len(frame), dtype=bool)
    for _, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            filled |= column.notna().to_numpy()
        filled[~filled] = [as_text(cell) != "" for cell in column[~filled].tolist()]
    if all(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index().set_axis(frame.index.to_flat_index())
    header = [as_text(heading) for heading in frame.columns]
    table = frame.iloc[filled].set_axis(range(len(header)), axis="columns")
    return Sheet(table, header, wanted.matches(header), wanted.chosen, "the frame", from_file=False)


def _from_file(found: Found, wanted: Wanted, others: Sequence[str] | None) -> Sheet:
    header = [as_text(heading) for heading in found.header]
    matches = wanted.matches(header)
    needed = {at for first, tied, weaker in matches.values() for at in (first, *tied, *weaker)}
    # The first column is where a row of means has its name.
    spare = set(map(plain, header if others is None else others))
    kept = [at for at, h in enumerate(header) if at == 0 or at in needed or plain(h) in spare]
    numbers: list[int] = []
    columns: dict[int, list[str]] = {at: [] for at in kept}
    for number, row in progress(found.rows if matches else [], "Reading rows"):
        if any(map(as_text, row)):
            numbers.append(number)
            for at, column in columns.items():
                column.append(as_text(row[at]) if at < len(row) else "")
    for at in needed:
        if UNCALCULATED in columns[at]:
            raise ValueError(
                f"column {header[at]!r} of {found.place} has a formula whose result was never "
                f"saved, in row {numbers[columns[at].index(UNCALCULATED)]}; open the workbook in "
                "a spreadsheet program and save it again"
            )
    table = pd.DataFrame(columns, pd.Index(numbers), dtype=object)
    return Sheet(table, header, matches, wanted.chosen, found.place, from_file=True)
