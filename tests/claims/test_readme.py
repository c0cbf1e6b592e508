import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_snippet_keeps_its_promise_gives_a_cause_and_passes_its_audit(capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(code, names := {})
    said = capsys.readouterr().out
    assessed, errors = names["assessed"], abs(names["assessed"]["prediction"] - names["y_new"])
    is_trusted = assessed["level"] == "Trusted"
    assert (errors[is_trusted] <= names["ecm"].thresholds_[0]).mean() >= 0.75
    assert re.search(r"^The prediction .* is Not trusted: ", said, re.M)
    assert "Trusted means that at least three in four" in said
    assert re.search(r"lower +upper", said)
    assert "Warned rows have larger errors." in said
