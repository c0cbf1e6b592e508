import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from base64 import b64decode
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from ecm_lite.course import lesson02
from ecm_lite.course.handout.launcher import main
from ecm_lite.course.handout.record import LESSONS
from ecm_lite.course.handout.saving import WIDGET_VIEW, before_save

ROOT = Path(__file__).parents[3]


def test_it_copies_every_lesson_and_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "mes leçons" / "été"
    main(["start", str(folder), "--no-launch"])
    assert len(LESSONS) == 19
    for path in LESSONS:
        assert nbformat.read(folder / path.name, 4).cells == nbformat.read(path, 4).cells
    (folder / LESSONS[1].name).write_text("my work")
    (folder / LESSONS[2].name).unlink()
    capsys.readouterr()
    main(["start", str(folder), "--no-launch"])
    assert (folder / LESSONS[1].name).read_text() == "my work"
    said = capsys.readouterr().out
    assert "Copied 1 " in said
    assert LESSONS[1].name in said
    assert LESSONS[2].name not in said


def test_without_solutions_keeps_the_exercises(tmp_path):
    main(["start", str(tmp_path), "--no-launch", "--without-solutions"])
    for path in LESSONS:
        text = (tmp_path / path.name).read_text(encoding="utf-8")
        assert "your code here" in text
        assert "<summary>Solution" not in text


def test_it_runs_as_a_module_where_the_command_is_not_on_the_path(tmp_path):
    command = [sys.executable, "-m", "ecm_lite", "start", "--no-launch", "--lessons", "02"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "ecm-course" / LESSONS[3].name).is_file()


def test_a_new_folder_ignores_the_pytest_settings_around_it(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --needs-another-plugin\n")
    main(["start", str(tmp_path / "course"), "--no-launch", "--lessons", "02"])
    command = [sys.executable, "-m", "pytest", "--nbval", "--collect-only"]
    assert LESSONS[3].name in subprocess.check_output(command, cwd=tmp_path / "course", text=True)


def test_a_file_in_place_of_the_folder_is_explained(tmp_path, capsys):
    (tmp_path / "taken").touch()
    with pytest.raises(SystemExit):
        main(["start", str(tmp_path / "taken"), "--no-launch"])
    assert "Name a folder" in capsys.readouterr().err


def test_jupyterlab_is_not_opened_with_widgets_that_it_cannot_draw(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("ecm_lite.course.handout.launcher.version", lambda name: "7.7.1")
    with pytest.raises(SystemExit):
        main(["start", str(tmp_path)])
    assert "pip install -U ipywidgets" in capsys.readouterr().err


@pytest.mark.parametrize(("source", "kept"), [("import ecm_lite.course", False), ("1", True)])
def test_saving_drops_widget_views_from_lessons_only(source, kept):
    output = new_output("display_data", {WIDGET_VIEW: {"model_id": "x"}, "image/png": ""})
    notebook = new_notebook(cells=[new_code_cell(source, outputs=[output])])
    before_save({"type": "notebook", "content": notebook}, path="a.ipynb")
    assert (WIDGET_VIEW in notebook.cells[0].outputs[0].data) == kept


def test_the_save_hook_loads_no_heavy_library():
    config = json.loads((ROOT / "ecm_lite/course/handout/saving.json").read_text())
    [module] = config["ServerApp"]["jpserver_extensions"]
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert not {"numpy", "pandas", "sklearn"} & set(loaded)


@pytest.mark.install
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(route, tmp_path):
    home = tmp_path / "Zoë's cours d'été"
    home.mkdir()

    def run(*command):
        subprocess.run(command, cwd=home, check=True)

    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run("uv", "build", "--wheel", "--out-dir", tmp_path, ROOT)
        [source] = tmp_path.glob("*.whl")
    run(
        "uv",
        "export",
        "-q",
        "--project",
        ROOT,
        "--no-emit-project",
        "--no-hashes",
        "-o",
        home / "pins",
    )
    run("uv", "venv", tmp_path / "env")
    run("uv", "pip", "install", "--python", tmp_path / "env", "--constraint", "pins", source)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    # Between them these read a data set, the stored grid and the example table.
    lessons = ["00", "08b", "13"] if route == "wheel" else ["02"]
    run(shutil.which("ecm-lite", path=scripts), "start", ".", "--no-launch", "--lessons", *lessons)
    assert not [*(tmp_path / "env").rglob("hypothesis"), *(tmp_path / "env").rglob("xdist")]
    assert (tmp_path / "env/etc/jupyter/jupyter_server_config.d/ecm_lite.json").exists()
    assert (home / "glossary.md").exists()
    assert not list((tmp_path / "env").rglob("ecm_lite/**/teaching"))
    run(shutil.which("pytest", path=scripts), "--nbval")


def test_a_saved_explorer_shows_its_last_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("JPY_SESSION_NAME", "02.ipynb")
    explorer = lesson02.explore_cutoffs(np.arange(100.0), "dB")
    output = dict(zip(("data", "metadata"), explorer._repr_mimebundle_(), strict=True))
    explorer.move_to(cutoffs=(60, 70))
    cells = [{"source": "from ecm_lite.course import lesson02", "outputs": [output]}]
    before_save({"type": "notebook", "content": {"cells": cells}})
    data, metadata = explorer._repr_mimebundle_()
    assert (b64decode(output["data"]["image/png"]), output["metadata"]) == (
        data["image/png"],
        metadata,
    )
    assert "60 Trusted" in metadata["image/png"]["alt"]


@pytest.mark.install
@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "platform", ["x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin", "linux"]
)
def test_the_students_command_needs_no_compiler(platform, python):
    [option] = set(re.findall(r"pip install (--\S+)", (ROOT / "docs/students.md").read_text()))
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    command = ["uv", "pip", "compile", "-", option, f"--python-platform={platform}"]
    command += [f"--python-version={python}"]
    found = subprocess.run(command, input="\n".join(needs), capture_output=True, text=True)
    assert "jupyterlab==" in found.stdout, found.stderr
