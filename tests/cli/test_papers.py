import json

import pandas as pd

import qnnc


def test_train_then_the_paper_recipe(run, tmp_path):
    teacher, student, data = tmp_path / "teacher", tmp_path / "student", qnnc.feature_file("iris")
    trained = run("train", "--data", "iris", "--ansatz", "c15", "--layers", 4, "-o", teacher, "--json")
    accuracy = json.loads(trained.out)["scores"]["train"]
    for model in ([teacher], [teacher / "circuit.qasm", "--head", teacher / "head.json"]):
        answers = json.loads(run("predict", *model, "--data", data, "--json").out)["class"]
        assert (pd.read_csv(data).label == answers).mean() == accuracy
    assert "--force" in run("train", "--data", "iris", "-o", teacher).err

    recipe = ("--recipe", "paper", "--ansatz", "c15", "--layers", 2)
    done = run("compress", teacher, "--data", data, "--target", "ibm", *recipe, "-o", student)
    assert qnnc.load(student).model.two_qubit_count == 16
    assert "by synthesis" in done.out and "after fine-tuning" in done.out


def test_cost_of_every_ansatz(run):
    costs = json.loads(run("cost", "--ansatz", "all", "--target", "rigetti", "--json").out)
    assert (len(costs), costs["c9"]["gates"]["cz"], costs["c6"]["two_qubit"]) == (19, 3, 24)
    one = run("cost", "--ansatz", "c2", "--qubits", 6, "--layers", 2, "--target", "ibm", "--json")
    assert json.loads(one.out)["two_qubit"] == 10
    assert run("cost", "--target", "ibm").code == 2


def test_study(run, tmp_path):
    done = run("study", "expressibility", "--ansatz", "c9", "--seeds", 2, "-o", tmp_path, "--json")
    assert json.loads(done.out)["expressibility"][0]["entangling_capability"] == 1
    refused = run("study", "cost", "--students", "qp", "-o", tmp_path)
    assert refused.code == 2 and "has no --students" in refused.err
