import html
import json
import os
import re
import shutil
import subprocess

import pytest

import qnnc
from qnnc.model import Gate, Model
from qnnc.report.drawings.circuit import draw_circuit
from qnnc.report.drawings.placement import draw_placement
from qnnc.report.page import page
from tests.report.models import rows, teacher

MARKUP = "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify(Array.from(frames, f => ({
  overflow: f.document.documentElement.scrollWidth - f.innerWidth,
  pictures: Array.from(f.document.querySelectorAll("svg"), svg => svg.getBoundingClientRect().height),
  foreign: f.document.querySelectorAll("img, script, link, b").length,
  text: f.document.body.innerText})))</script>"""


@pytest.fixture(scope="module")
def result():
    model = teacher(inputs=("<b>", "b" * 200, "c"), classes=(MARKUP, "plain"))
    return qnnc.compress(model, target="ibm-heron", data=rows(model), recipe="fast", max_two_qubit=0)


def test_the_page_stands_alone_and_names_stay_text(result):
    text = page(result)
    assert not re.search(r"<(script|link|img|b)\b|url\(|https?:", text) and html.escape(MARKUP) in text
    assert text.count("<svg") == 4 and len(text) < 200_000
    assert (
        result.report.changes.answers
        and "--max-two-qubit 0" in text
        and result.target.calibration_date in text
    )


def test_a_notebook_shows_the_summary_of_the_page(result):
    assert result._repr_html_().strip() in page(result) and "Compressed to 0" in result._repr_html_()


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")
def test_in_a_browser_wide_and_narrow(result, tmp_path):
    source = html.escape(page(result).replace("<details", "<details open"))
    frames = "".join(f'<iframe width="{width}" srcdoc="{source}"></iframe>' for width in (1200, 360))
    (tmp_path / "both.html").write_text(f'<meta charset="utf-8">{frames}{MEASURE}', encoding="utf-8")
    flags = FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *flags, f"--user-data-dir={tmp_path}/new", "--dump-dom", tmp_path / "both.html"]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    wide, narrow = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
    for seen in (wide, narrow):
        assert seen["overflow"] <= 0 and seen["foreign"] == 0
        assert len(seen["pictures"]) == 4 and min(seen["pictures"]) > 90
        assert MARKUP in seen["text"] and seen["text"].index("Compressed to 0") < 30


def test_a_large_circuit_is_cut_and_says_so():
    gates = [Gate("cz", (q, q + 1)) for _ in range(50) for q in range(99)]
    canvas = draw_circuit(Model.from_gates(gates, (), 100))
    assert len(canvas.shapes) < 2000 and "of 4950 gates, on 16 of 100 qubits" in canvas.caption


def test_every_qubit_of_a_large_device_has_its_own_place(result):
    marks = [s.attributes for s in draw_placement(result.model, result.target).shapes if s.tag == "circle"]
    places = [complex(float(mark["cx"]), float(mark["cy"])) for mark in marks]
    assert len(marks) == result.target.size and sum("used" in mark["class"] for mark in marks) == 3
    assert min(abs(a - b) for k, a in enumerate(places) for b in places[:k]) > 15
