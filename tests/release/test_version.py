"""A corrected wheel has a higher version, so that a plain `pip install` replaces the old one."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from wheel_version import ROOT, version

LESSON = "notebooks/02_three_labels.ipynb"


def numbers(text):
    return tuple(map(int, text.split(".")))


def download(target):
    """Copy what a build needs, with no .git, as in a zip download."""
    for name in ["ecm_lite", "data", "notebooks", "docs", "tools"]:
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "uv.lock", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, target)
    return target


def test_it_rises_with_any_change_to_a_shipped_file_and_with_no_other(tmp_path):
    names = ["edited", "deleted", "ahead", "unshipped"]
    edited, deleted, ahead, unshipped = copies = [download(tmp_path / name) for name in names]
    os.utime(ahead / "data/yacht.csv", (time.time() + 3600,) * 2)
    before = {copy: numbers(version(copy)) for copy in copies}
    time.sleep(1.1)
    (edited / LESSON).write_text("corrected")
    (deleted / LESSON).unlink()
    (ahead / LESSON).write_text("corrected")
    (unshipped / "docs/setup.md").write_text("corrected")
    assert min(before.values()) > (0, 1, 0)
    assert [copy for copy in copies if numbers(version(copy)) > before[copy]] == copies[:3]


@pytest.mark.install
def test_a_plain_pip_install_replaces_the_released_wheel_and_then_a_corrected_one(tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    def install(source, out, *options):
        """Build a wheel, install it, and give the installed lesson."""
        run("uv", "build", "-q", *options, "--out-dir", out, source)
        [wheel] = (tmp_path / out).glob("*.whl")
        run(python, "-m", "pip", "install", "--no-deps", "--no-index", wheel)
        [lesson] = (tmp_path / "env").glob(f"[Ll]ib/**/site-packages/ecm_lite/{LESSON}")
        return lesson.read_text(encoding="utf-8")

    run("uv", "venv", "-q", "--seed", "--python", sys.executable, "env")
    python = tmp_path / "env" / Path("Scripts/python.exe" if os.name == "nt" else "bin/python")

    released, source = download(tmp_path / "released"), download(tmp_path / "source")
    settings = (released / "pyproject.toml").read_text(encoding="utf-8")
    settings = settings.replace('dynamic = ["version"]', 'version = "0.1.0"')
    (released / "pyproject.toml").write_text(settings, encoding="utf-8")
    (released / LESSON).write_text("released")
    assert install(released, "first", "--wheel") == "released"
    # Without --wheel, uv builds a source distribution, and the wheel from that.
    assert install(source, "second") == (ROOT / LESSON).read_text(encoding="utf-8")
    time.sleep(1.1)
    (source / LESSON).write_text("corrected")
    assert install(source, "third", "--wheel") == "corrected"
    run("uv", "lock", "--check", "--project", source)
