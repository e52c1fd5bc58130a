"""Optional libraries."""

from importlib import import_module
from typing import Any

from qnnc.errors import InputError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(f'this needs {module}; install it with: pip install ".[{extra}]"') from None
