import re
from pathlib import Path

from sklearn.model_selection import KFold

ROOT = Path(__file__).parents[2]


def test_the_five_line_use_runs(capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    quicker = "RandomForestRegressor(5), splitter=KFold(2)"
    exec(code.replace("RandomForestRegressor()", quicker), {"KFold": KFold})
    assert "[303 rows x 3 columns]\nThe prediction" in capsys.readouterr().out
