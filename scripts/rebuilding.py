"""The command line that the rebuilds of Part IV's tables of counts share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

Counts: TypeAlias = pd.DataFrame | dict[str, pd.DataFrame]


def rebuild(count: Callable[[Path], Counts], shipped: Path, about: str) -> None:
    """Write one table to a file, or several by name to a folder."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("file", type=Path, metavar="FILE", help="the data, as described above")
    kind = "CSV to write" if shipped.suffix else "folder to write in"
    parser.add_argument(
        "--output", type=Path, default=shipped, help=f"the {kind} (default: the package's own)"
    )
    arguments = parser.parse_args()
    try:
        counts = count(arguments.file)
        tables = counts if isinstance(counts, dict) else {"": counts}
        for name, table in tables.items():
            path = arguments.output / f"{name}.csv" if name else arguments.output
            table.to_csv(path, index=False, lineterminator="\n")
            print(f"Wrote {len(table)} rows, which count {table['count'].sum():,}, to {path}")
    except (OSError, ValueError) as error:
        parser.error(str(error))
