"""`qnnc evaluate`."""

from typing import Annotated, Any

import qnnc
from qnnc.cli.options import Data, Json, ModelPath, Seed, Shots, option, with_model_options
from qnnc.cli.output import print_json, printable


@with_model_options
def evaluate(
    model: ModelPath,
    data: Data = None,
    target: Annotated[str | None, option("NAME", "Also score it under this target's noise.")] = None,
    *,
    options: dict[str, Any],
    shots: Shots = 1024,
    seed: Seed = 0,
    time_limit: Annotated[
        float, option("SECONDS", "For each simulation. Past it, a random sample of the rows is scored.")
    ] = 20.0,
    as_json: Json = False,
) -> None:
    """Score a model on data, without noise and on a device.

    A model that is not yet native on the target is first compiled exactly.
    """
    found = qnnc.evaluate(
        model, data, target=target, shots=shots, seed=seed, time_limit=time_limit, **options
    )
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print(printable(str(found)))
