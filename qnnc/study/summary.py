"""Means and 95% intervals over seeds, beside the paper's values."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from qnnc.study.study import Row, Study

INTERVAL, PAPER, POOLED = "_interval", "_paper", "mean"


def frame(study: Study, rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if all(row[k] == v for k, v in study.where.items())])


def runs(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each seed of each row of the summary."""
    measures = [name for name in study.measures if name in rows]
    return _pooled(study, rows).groupby([*study.index, "seed"], sort=False)[measures].mean()


def summarise(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """For each measure X: its mean, `X_interval` (half the width, by Student's t) and `X_paper`."""
    index = list(study.index)
    seeds = runs(study, rows).groupby(index, sort=False)
    means, widths = seeds.mean(), half_width(seeds.std(), seeds.count())
    paper = _pooled(study, pd.DataFrame(study.paper)).groupby(index).mean() if study.paper else means[[]]
    columns = {}
    for name in means:
        columns[name], columns[name + INTERVAL] = means[name], widths[name]
        if name in paper:
            columns[name + PAPER] = paper[name].reindex(means.index)
    return pd.DataFrame(columns).reset_index()


def half_width(deviation: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """NaN for a single seed."""
    return stdtrit(count - 1, 0.975) * deviation / np.sqrt(np.maximum(count, 1))


def as_text(study: Study, summary: pd.DataFrame) -> str:
    """Cells read `mean ± interval (paper)`. A pooled study shows only its pooled rows."""
    shown = summary[summary[study.pooled] == POOLED] if study.pooled else summary
    shown = shown.set_index(list(study.index))
    cells = {m: [_cell(row, m) for _, row in shown.iterrows()] for m in study.measures if m in shown}
    table = pd.DataFrame(cells, index=shown.index)
    return (table.T if len(cells) > len(table) + 3 else table).to_string()


def _cell(row: pd.Series, name: str) -> str:
    parts = ((name, "{:.3g}"), (name + INTERVAL, "± {:.2g}"), (name + PAPER, "({:.3g})"))
    return " ".join(form.format(row[key]) for key, form in parts if pd.notna(row.get(key)))


def _pooled(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    if study.pooled is None or (rows[study.pooled] == POOLED).any():
        return rows
    return pd.concat([rows, rows.assign(**{study.pooled: POOLED})])
