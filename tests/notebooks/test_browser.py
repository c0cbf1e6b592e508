"""Lesson 01 in a real JupyterLab, opened by `ecm-lite start`. Run it with: pytest -m browser"""

import json
import os
import re
import secrets
import shutil
import subprocess
import time

import pytest

pytestmark = pytest.mark.browser
LESSON = "01_proof_of_concept.ipynb"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


@pytest.fixture
def lab(tmp_path):
    folder, token, log = tmp_path / "mes leçons", secrets.token_hex(), tmp_path / "log"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    with log.open("w") as file:
        server = subprocess.Popen(
            ["ecm-lite", "start", folder, "--", *options], env=environment, stderr=file
        )
    try:
        address = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        yield folder, address, token
    finally:
        server.terminate()
        server.wait(30)


def test_sliders_change_the_picture_and_a_saved_lesson_reopens_with_pictures(lab):
    from playwright.sync_api import expect, sync_playwright

    folder, address, token = lab
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def command(name):
            page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

        def open_lesson():
            page.goto(f"{address}/lab/workspaces/{secrets.token_hex(4)}/tree/{LESSON}")
            expect(page.get_by_text("| Idle")).to_be_visible()

        def explorer_cell():
            cells = json.loads((folder / LESSON).read_text(encoding="utf-8"))["cells"]
            [index] = [i for i, c in enumerate(cells) if "explore_settings" in "".join(c["source"])]
            page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i)", index)
            return page.locator(f'.jp-Cell[data-windowed-list-index="{index}"] .jp-OutputArea')

        page.goto(f"{address}/?token={token}")
        expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()

        open_lesson()
        command("notebook:run-all-cells")
        cell = explorer_cell()
        picture, text = cell.get_by_alt_text("marked by level"), cell.locator("pre")
        expect(picture).to_be_visible()

        def counts():
            return re.findall(r"(\d+) (?:Trusted|Cautioned|Not trusted)", text.inner_text())

        for handle, key in [(0, "End"), (1, "Home")]:  # k to 20, then the lower cut-off to 50
            source, before = picture.get_attribute("src"), counts()
            cell.get_by_role("slider").nth(handle).press(key)
            expect(picture).not_to_have_attribute("src", source)
            wait_for(lambda before=before: counts() != before)

        stored = (folder / LESSON).stat().st_mtime_ns
        command("docmanager:save")
        assert (folder / LESSON).stat().st_mtime_ns != stored
        assert "widget-view" not in (folder / LESSON).read_text(encoding="utf-8")
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        open_lesson()
        expect(explorer_cell().locator(".jp-RenderedImage img")).to_be_visible()
