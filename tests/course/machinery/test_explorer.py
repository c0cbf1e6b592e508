import pytest

from ecm_lite.course.machinery.controls import slider
from ecm_lite.course.machinery.drawing import headline, new_figure
from ecm_lite.course.machinery.explorer import Explorer


def make(**options):
    figure, [ax] = new_figure(("x", "y"))

    def draw(n):
        ax.plot([0, 1], [0, n / 4], color="black")
        headline(ax, r"$\broken$")
        return f"<b>{1 / n}</b>"

    return Explorer(figure, draw, {"n": slider("n", 1, 0, 4)}, "A line.", **options)


def test_a_move_leaves_nothing_behind():
    explorer = make()
    first = explorer.image.value
    explorer.controls["n"].value = 3
    assert explorer.image.value != first
    explorer.controls["n"].value = 1
    assert explorer.image.value == first


def test_a_failure_is_shown_and_raised_and_then_recovered_from():
    explorer = make()
    with pytest.raises(ZeroDivisionError):
        explorer.controls["n"].value = 0
    assert "division by zero" in explorer.status.value
    explorer.controls["n"].value = 2
    assert "&lt;b&gt;0.5&lt;/b&gt;" in explorer.status.value


def test_a_slow_explorer_waits_for_release_and_says_that_it_is_working():
    explorer, shown = make(slow=True), []
    explorer.status.observe(lambda change: shown.append("Working" in change.new), "value")
    explorer.controls["n"].value = 2
    assert shown == [True, False]
    assert not explorer.controls["n"].continuous_update


def test_the_stored_copy_keeps_the_text_and_the_live_one_says_what_to_do_without_a_kernel():
    pytest.importorskip("ipywidgets", minversion="8")  # version 7 stores no picture
    explorer = make()
    bundle, metadata = explorer._repr_mimebundle_()
    assert metadata["image/png"]["alt"] == "A line. <b>1.0</b>"
    explorer.text = "<b>2.0</b>"
    assert explorer._repr_mimebundle_()[0]["image/png"] != bundle["image/png"]
    assert "Run All Cells" in explorer.children[-1].value


def test_move_to_redraws_once_and_leaves_the_controls_working():
    figure, _ = new_figure(("x", "y"))
    drawn, sliders = [], {name: slider(name, 0, 0, 4) for name in "ab"}
    explorer = Explorer(figure, lambda a, b: drawn.append((a, b)) or "", sliders, "Nothing.")
    explorer.move_to(a=1, b=2)
    with pytest.raises(KeyError):
        explorer.move_to(c=1)
    sliders["b"].value = 3
    assert drawn == [(0, 0), (1, 2), (1, 3)]
