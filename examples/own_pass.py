"""A pass of one's own, scored beside the exact compile.

python examples/own_pass.py
qnnc study passes --passes paper,default,blocks,examples/own_pass.py:drop_small_turns -o DIR
"""

import math
import tempfile

import qnnc


def drop_small_turns(model: qnnc.Model) -> qnnc.Model:
    """Removes each rotation within 0.5 of a whole turn. The CX around such a one then cancel."""

    def is_small(gate):
        is_turn = gate.name in ("rx", "ry", "rz") and not gate.is_symbolic
        return is_turn and abs(math.remainder(gate.angles[0], math.tau)) < 0.5

    return model.with_gates(gate for gate in model.gates if not is_small(gate))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (found,) = qnnc.run_study(
            "passes", folder, passes=[drop_small_turns], teacher="iris:c6x2", target="ibm"
        )
    print(found.text)
