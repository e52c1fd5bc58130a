"""`qnnc predict`."""

import csv
import sys
from typing import Any

import qnnc
from qnnc.cli.options import Data, Json, ModelPath, with_model_options
from qnnc.cli.output import csv_cell, print_json


@with_model_options
def predict(model: ModelPath, data: Data = None, *, options: dict[str, Any], as_json: Json = False) -> None:
    """Print the noiseless outputs on each row, as CSV.

    There is one column for each observable, then the head's class or value if there is a head.
    """
    result = qnnc.predict(model, data, **options)
    answers = {"class": result.classes, "value": result.values}
    answers = {name: column.tolist() for name, column in answers.items() if column is not None}
    if as_json:
        print_json({"observables": result.observables, "outputs": result.outputs.tolist(), **answers})
        return
    columns = [*result.outputs.T.tolist(), *(map(csv_cell, column) for column in answers.values())]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(csv_cell, [*result.observables, *answers]))
    writer.writerows(zip(*columns, strict=True))
