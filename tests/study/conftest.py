import pytest
from matplotlib.figure import Figure

import qnnc


@pytest.fixture
def summary(tmp_path, monkeypatch):
    """Runs a study and gives its summary. Its figures are built, but rendering them would take longer."""
    monkeypatch.setattr(Figure, "savefig", lambda figure, path: None)
    return lambda name, **options: qnnc.run_study(name, tmp_path / "out", **options)[0].summary
