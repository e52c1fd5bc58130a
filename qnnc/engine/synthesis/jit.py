"""A cache key that covers this package's sources too."""

import hashlib
from pathlib import Path

from qnnc.engine import jit

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:8]


def kernel(function: jit.F) -> jit.F:
    function.__qualname__ += f"_{_DIGEST}"
    return jit.kernel(function)
