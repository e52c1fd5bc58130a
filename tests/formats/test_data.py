import io

import numpy as np
import pandas as pd
import pytest
import sympy

from qnnc.errors import InputError
from qnnc.formats import documents, tables
from qnnc.formats.loading import load
from qnnc.model import Dataset, Gate, Head, Model

X = np.array([[0.5, -1.25], [2.0, 0.75], [-0.125, 3.5]])
Y = np.array([1, 0, 1])
FRAME = pd.DataFrame({"x0": X[:, 0], "x1": X[:, 1], "label": Y})
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
BODY = CLEAN.split("\n", 1)[1]


def model(inputs=("x0", "x1"), classes=None, rows=2):
    gates = [Gate("ry", (k,), (sympy.Symbol(name),)) for k, name in enumerate(inputs)]
    head = Head(np.ones((rows, 2)), np.zeros(rows), classes) if rows else None
    return Model.from_gates(gates, inputs, 2).with_fields(head=head)


def saved(tmp_path, content, name="rows.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def savetxt(**options):
    np.savetxt(text := io.StringIO(), FRAME[["x1", "x0", "label"]], **options)
    return text.getvalue()


FORMS = {
    "clean": CLEAN,
    "column order": FRAME[["label", "x1", "x0"]].to_csv(index=False),
    "pandas index": FRAME.to_csv(),
    "index saved twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "numbered header": pd.DataFrame(X).assign(label=Y).to_csv(index=False),
    "numbered header and index": pd.DataFrame(X).assign(label=Y).to_csv(),
    "R row names": '"x0","x1","label"\n"1",0.5,-1.25,1\n"2",2,0.75,0\n"3",-0.125,3.5,1\n',
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": FRAME.to_string(index=False),
    "letter case": CLEAN.upper().replace(",", " , "),
    "title and empty rows": "Run 7, final\n\n" + CLEAN.replace("\n", ",\n,,,\n"),
    "joined files": CLEAN.replace("\n2.0", "\nx0,x1,label\n2.0"),
    "numpy header": savetxt(delimiter=",", header="x1,x0,label"),
    "numpy default": savetxt(header="x1 x0 label"),
    "no header": BODY,
    "comment and no header": "# from the lab\n" + BODY,
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_rows(tmp_path, form):
    rows = load(model(), data=saved(tmp_path, FORMS[form])).data
    np.testing.assert_array_equal(rows.features, X)
    assert rows.labels.tolist() == Y.tolist() and rows.labels.dtype.kind == "i"


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME[["x1", "label", "x0"]].to_records(index=False),
        (X, Y),
        (X.tolist(), np.eye(2)[Y]),
        (FRAME[["x1", "x0"]], FRAME["label"]),
        Dataset(X, Y),
        {"X": X, "y": Y[:, None]},
        {"x1": X[:, 1], "x0": X[:, 0], "label": Y},
    ],
)
def test_objects_and_archives(tmp_path, data):
    if isinstance(data, dict):
        np.savez(tmp_path / "rows.npz", **data)
        data = tmp_path / "rows.npz"
    loaded = load(model(), data=data, validation=X)
    np.testing.assert_array_equal([loaded.data.features, loaded.validation.features], [X, X])
    assert loaded.data.labels.tolist() == Y.tolist() and loaded.validation.labels is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("label", "y"), "columns y are not inputs.*--label"),
        (CLEAN.replace("label", ""), "line 2 has 3 cells"),
        (CLEAN.replace("x1", "x2"), "no column matches the inputs x1"),
        (CLEAN.replace("x1", "x0"), "x0 appears 2 times"),
        (CLEAN.replace("0.75", "nan"), "line 3, column x1 holds NaN"),
        (CLEAN.replace("2.0", "#N/A"), "line 3, column x0 holds '#N/A'"),
        (CLEAN.replace("0.75,0", "0.75,"), "line 3, column label holds an empty cell"),
        (CLEAN.replace("0.75", "0.75,9"), "line 3 has 4 cells"),
        ("x0,x1,label\nrad,rad,-\n" + BODY, "line 2.*units"),
        ("x0\tx1\n1,500\t2\n", "decimals or thousands"),
        ("x0;x1\n0,5;1.500\n", "'1.500' may stand for decimals or thousands"),
        ("x0,x1\nn/a,#REF!\n1,2\n", "line 2, column x0 holds 'n/a'"),
        ("0,1\n1,0\n", "column numbers or a sample"),
        ("1,0.5,2\n0,0.25,3\n", "3 unnamed columns.*--label"),
        ("x0,x1\n", "no row of numbers"),
        ("", "empty"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"rows.csv: .*{cause}"):
        load(model(), data=saved(tmp_path, content))


def test_a_first_sample_of_0_and_1_is_no_header(tmp_path):
    rows = load(model(), data=saved(tmp_path, "x0,x1\n0,1\n1,0\n0,1\n")).data
    assert rows.features.tolist() == [[0, 1], [1, 0], [0, 1]]


def test_the_label_column_may_be_named_or_numbered(tmp_path):
    assert load(model(), data=FRAME.rename(columns={"label": "y"}), label="y").data.labels.tolist() == [
        1,
        0,
        1,
    ]
    rows = load(model(), data=saved(tmp_path, "1,0.5,2\n0,0.25,3\n"), label="0").data
    assert (rows.features.tolist(), rows.labels.tolist()) == ([[0.5, 2], [0.25, 3]], [1, 0])
    with pytest.raises(InputError, match="no label column 'y'"):
        load(model(), data=FRAME, label="y")


@pytest.mark.parametrize(
    ("inputs", "header"),
    [(("_x_0_", "_x_1_"), ("x[0]", "x[1]")), (("x_1", "_age__years_"), ("x", "age (years)"))],
)
def test_columns_match_inputs_that_an_export_renamed(inputs, header):
    frame = pd.DataFrame(X, columns=header).iloc[:, ::-1]
    np.testing.assert_array_equal(load(model(inputs), data=frame).data.features, X)


def test_a_column_that_fits_two_inputs_matches_neither():
    with pytest.raises(InputError, match="no column matches"):
        load(model(("x_0", "_x_0_")), data=pd.DataFrame(X, columns=["x[0]", "x 0"]))


@pytest.mark.parametrize(
    ("rows", "listed", "labels", "classes", "positions"),
    [
        (3, None, [2, 0, 2], None, [2, 0, 2]),
        (3, None, [8, 3, 5], (3, 5, 8), [2, 0, 1]),
        (3, None, ["10", "9", "11"], (9, 10, 11), [1, 0, 2]),
        (2, None, ["dog", "cat", "dog"], ("cat", "dog"), [1, 0, 1]),
        (3, ("dog", "eel", "cat"), ["Cat", "dog", "cat"], ("dog", "eel", "cat"), [2, 0, 2]),
        (2, (1, 0), [1.0, 0.0, 1.0], (1, 0), [0, 1, 0]),
        (1, None, [1, -1, 1], (-1, 1), [1, 0, 1]),
        (1, None, [1, 0, 1], (0, 1), [1, 0, 1]),
        (1, None, ["yes", "no", "no"], ("no", "yes"), [1, 0, 0]),
    ],
)
def test_labels_become_class_positions(rows, listed, labels, classes, positions):
    loaded = load(model(classes=listed, rows=rows), data=(X, labels))
    assert (loaded.model.head.classes, loaded.data.labels.tolist()) == (classes, positions)
    assert load(loaded.model, data=loaded.data).data.labels.tolist() == positions


@pytest.mark.parametrize("rows", [0, 1])
def test_a_numeric_target_stays_numeric(rows):
    loaded = load(model(rows=rows), data=(X, [1, 2, 1]))
    assert loaded.data.labels.tolist() == [1, 2, 1] and loaded.data.labels.dtype == float
    with pytest.raises(InputError, match="row 2, column label holds 'low'"):
        load(model(rows=rows), data=(X, [1.5, "low", 1]))


def test_validation_rows_share_the_classes():
    loaded = load(model(rows=3), data=(X, [8, 3, 8]), validation=(X, [5, 8, 5]))
    assert (loaded.data.labels.tolist(), loaded.validation.labels.tolist()) == ([2, 0, 2], [1, 2, 1])


@pytest.mark.parametrize(
    ("listed", "labels", "cause"),
    [
        (None, [1, 3, 1], "do not map"),
        (None, ["a", "A", "b"], "letter case"),
        (("a", "b", "c"), ["a", "b", "d"], "'d' is not among"),
    ],
)
def test_an_unclear_mapping_is_refused(listed, labels, cause):
    with pytest.raises(InputError, match=cause):
        load(model(classes=listed, rows=3), data=(X, labels))


def test_rows_outside_an_angles_domain_are_refused():
    curved = Model.from_gates([Gate("ry", (0,), (sympy.asin(sympy.Symbol("x0")),))], ("x0", "x1"), 1)
    with pytest.raises(InputError, match=r"the validation data: the angle asin\(x0\).*row 2"):
        load(curved, data=X / 4, validation=X)


def test_limits_are_refusals(tmp_path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}
    )
    with pytest.raises(InputError, match="over the limit"):
        load(model(), data=saved(tmp_path, header.getvalue(), "rows.npy"))
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        load(model(), data=saved(tmp_path, CLEAN))
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="MiB"):
        load(model(), data=tmp_path / "rows.csv")


def test_every_truncation_of_an_archive_is_refused(tmp_path):
    np.savez_compressed(whole := io.BytesIO(), X=X, y=Y)
    for size in range(0, len(whole.getvalue()), 7):
        with pytest.raises(InputError, match=r"rows\.npz"):
            load(model(), data=saved(tmp_path, whole.getvalue()[:size], "rows.npz"))
