"""What the cells that a learner's notebook lacks have changed for the cells that follow.

It runs inside each chapter's kernel, so it uses the standard library alone.
"""

import pickle
import warnings
import zlib
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any


class Guard:
    """Notes these objects, the warning filters and the folder's files as they are now."""

    def __init__(self, namespace: dict[str, Any], names: list[str]) -> None:
        self.objects = {name: namespace[name] for name in names if name in namespace}
        self.digests = {name: _digest(value) for name, value in self.objects.items()}
        self.filters = set(warnings.filters)
        self.folder = Path.cwd()  # fixed now, so that no other folder's files are ever removed
        self.files = _files(self.folder)

    def changed(self) -> list[str]:
        """What is no longer as it was. New files are removed, since a learner would lack them."""
        files = _files(self.folder)
        for path in files.keys() - self.files.keys():
            path.unlink()
        found = [name for name, was in self.digests.items() if _digest(self.objects[name]) != was]
        found += [path.name for path, was in self.files.items() if files.get(path) != was]
        return found + ["the warning filters"] * (set(warnings.filters) != self.filters)


def _files(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def _digest(value: object) -> object:
    """A checksum of all that pickle would save. What it cannot save never equals its past self."""
    pickler = _Checksum()
    try:
        pickler.dump(value)
    except (AttributeError, TypeError, pickle.PicklingError):
        return object()
    return pickler.total


class _Checksum(pickle.Pickler):
    def __init__(self) -> None:
        self.total = 0
        super().__init__(self, protocol=5)

    def write(self, data: Any) -> None:
        self.total = zlib.crc32(pickle.PickleBuffer(data).raw(), self.total)

    def reducer_override(self, value: Any) -> Any:
        # Code is known by its identity, since a lambda or a module cannot be pickled.
        if isinstance(value, FunctionType | ModuleType | type) and value is not str:
            return str, (id(value),)
        if isinstance(value, MethodType):
            return str, (), (value.__func__, value.__self__)
        # Merely reading one of xarray's objects fills in some of its fields.
        if type(value).__name__ in ("Dataset", "DataArray"):
            return str, (value.to_dict(data="array"),)
        return NotImplemented
