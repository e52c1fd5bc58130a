from types import SimpleNamespace

import pytest

from qnnc.cli import main


@pytest.fixture
def run(capsys):
    """Runs a command in this process, and gives its exit code and both streams."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
