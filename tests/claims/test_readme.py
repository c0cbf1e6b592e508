import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_snippet_warns_about_a_fifth_gives_a_cause_and_passes_its_audit(capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(code, names := {})
    said = capsys.readouterr().out
    assert 0.1 < (names["assessed"]["level"] != "Trusted").mean() < 0.3
    assert re.search(r"^The prediction .* is Not trusted(\. Cause|: )", said, re.M)
    assert "Trusted means that at least three in four" in said
    assert re.search(r"lower +upper", said)
    assert "Warned rows have larger errors." in said
