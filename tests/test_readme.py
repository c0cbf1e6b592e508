import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_five_line_use_runs(capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(code.replace("RandomForestRegressor()", "RandomForestRegressor(5)"), {})
    assert "[303 rows x 3 columns]\nThe prediction" in capsys.readouterr().out
