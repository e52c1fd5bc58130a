"""`qnnc export`."""

from typing import Annotated

import qnnc
from qnnc.cli.options import Force, Formats, Json, Output, ResultPath, option
from qnnc.cli.output import print_result


def export(
    result: ResultPath,
    output: Output,
    *,
    two_qubit: Annotated[
        int | None, option("N", "The point with N two-qubit gates. Default: the pick.")
    ] = None,
    point: Annotated[int | None, option("K", "Or the point of this number in the report.")] = None,
    formats: Formats = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write another point of a result's frontier, or other formats, without a new search."""
    made = qnnc.export(
        result, two_qubit=two_qubit, point=point, output=output, force=force, formats=formats or ()
    )
    print_result(made, output, as_json)
