"""`qnnc retune`."""

from typing import Annotated

import qnnc
from qnnc.cli.options import Data, Force, Formats, Json, Output, ResultPath, TargetName, Validation, option
from qnnc.cli.output import print_result


def retune(
    result: ResultPath,
    target: TargetName,
    output: Output,
    data: Data = None,
    validation: Validation = None,
    *,
    label: Annotated[str | None, option("NAME", "The label column. Default: label.")] = None,
    shots: Annotated[int | None, option("N", "Shots for each row. Default: as before.")] = None,
    seed: Annotated[int | None, option("N", "Default: as before, which holds out the same rows.")] = None,
    formats: Formats = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Move a result to a new calibration and fine-tune it there, without a new search.

    It keeps its mode and freeze options. A drop-in or a unitary is only moved.
    """
    given = {**locals(), "formats": formats or ()}
    del given["as_json"]
    print_result(qnnc.retune(**given), output, as_json)
