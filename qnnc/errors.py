"""The two ways in which qnnc declines to give a result."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, the cause and the remedy."""


class ValidationError(RuntimeError):
    """An emitted circuit failed the independent check, which is a fault in qnnc."""
