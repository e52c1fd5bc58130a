"""The small data sets that ship with qnnc."""

from pathlib import Path

from qnnc.errors import InputError
from qnnc.resources import data_folder

IMAGE_SETS = ("mnist179", "mnist246", "mnist358", "fashion012", "fashion345", "fashion678")
FEATURE_SETS = ("iris", *IMAGE_SETS)


def feature_file(name: str, part: str = "train") -> Path:
    """The CSV file with a shipped set's "train" or "test" rows."""
    if name not in FEATURE_SETS or part not in ("train", "test"):
        raise InputError(
            f"there are no {part} rows of {name!r}; the shipped sets are {', '.join(FEATURE_SETS)}"
        )
    return data_folder("features") / f"{name}-{part}.csv"
