import pytest

from qnnc.compiler.recipe import read_recipe
from qnnc.errors import InputError
from qnnc.resources import data_folder


@pytest.mark.parametrize("path", sorted(data_folder("passes").glob("*.toml")), ids=lambda path: path.stem)
def test_shipped_recipes_are_usable(path):
    assert read_recipe(path.stem)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[pass", "not a usable recipe"),
        ("name = 'distil'", r"\[\[pass\]\]"),
        ("[[pass]]\nname = 'lower'", "no pass named 'lower'"),
        ("[[pass]]\nname = 'distil'\nspeed = 2", "no option 'speed'"),
        ("[[pass]]\nname = 'distil'\neffort = 'much'", "effort is 'much'"),
        ("[[pass]]\nname = 'finetune'\nseconds = nan", "seconds is nan, outside 0 to"),
        ("[[pass]]\nname = 'blocks'\ndistances = [-1]", "outside 0 to"),
        ("[[pass]]\nname = 'distil'\nwhen = ['tuesday']", "`when` must list"),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        read_recipe(path)
