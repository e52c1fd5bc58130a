"""PennyLane QNodes, to and from qnnc's models."""

from qnnc.integrations.extras import require

require("pennylane", "pennylane")

from qnnc.integrations.pennylane.reading import from_qnode  # noqa: E402
from qnnc.integrations.pennylane.writing import to_qnode  # noqa: E402

__all__ = ["from_qnode", "to_qnode"]
