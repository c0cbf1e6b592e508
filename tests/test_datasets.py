import pytest

from ecm_lite import load_dataset, read_table
from ecm_lite.datasets import SHIPPED

SHAPES = {
    "airfoil": (1503, 5),
    "concrete": (1030, 8),
    "energy": (768, 8),
    "power_plant": (9568, 4),
    "wine": (1599, 11),
    "yacht": (308, 6),
}


@pytest.mark.parametrize("name", SHAPES)
def test_loads_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load_dataset(name)
    assert X.shape == SHAPES[name]
    assert y.notna().sum() == len(X)


def test_long_decimals_are_read_to_the_last_bit():
    path = SHIPPED / "data" / "concrete.csv"
    written = [float(line.split(",")[-1]) for line in path.read_text().splitlines()[1:]]
    _, y = load_dataset("concrete")
    assert y.tolist() == written
    assert read_table(path, y.name)[1].tolist() == written


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="airfoil, concrete"):
        load_dataset("boston")
