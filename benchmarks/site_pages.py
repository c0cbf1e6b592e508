"""Weigh the built site, and time its sliders in Chromium once their frames are in."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
from playwright.sync_api import Browser, sync_playwright

SITE = Path(__file__).resolve().parents[1] / "build/site"
# Sweep each control twice, and time the second: from the event until the new picture is painted.
MOVES = """async () => {
    const times = [], nextPaint = () => new Promise(requestAnimationFrame);
    const pause = () => new Promise((go) => setTimeout(go));
    for (const control of document.querySelectorAll(".explorer :is(input, select)")) {
        const explorer = control.closest(".explorer");
        explorer.scrollIntoView({behavior: "instant"});
        for (const timed of [false, true]) {
            for (let at = 0; at <= (control.max ?? control.length - 1); at++) {
                const start = performance.now();
                control.value = at;
                control.dispatchEvent(new Event("input"));
                while (explorer.hasAttribute("aria-busy")) await pause();
                await explorer.querySelector("img").decode();
                await nextPaint();
                if (timed) times.push(performance.now() - start);
            }
        }
    }
    return times;
}"""


def measure(browser: Browser, path: Path) -> tuple[int, list[float]]:
    """Give the bytes of a page's first load, and the milliseconds of each move."""
    with browser.new_page() as page:
        asked: list[str] = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(path.as_uri())
        files = {Path(url2pathname(urlsplit(url).path)) for url in asked if url.startswith("file:")}
        return sum(file.stat().st_size for file in files), page.evaluate(MOVES)


if not SITE.is_dir():
    raise SystemExit("Build the site first: see docs/contributing.md.")
with sync_playwright() as playwright:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    chromium = playwright.chromium.launch(executable_path=program)
    pages = [SITE / "docs/index.html", *sorted(SITE.glob("notebooks/*.html"))]
    sizes, moves = zip(*(measure(chromium, page) for page in pages), strict=True)
times = np.concatenate(moves)
total = sum(path.stat().st_size for path in SITE.rglob("*"))
print(f"The site: {total / 1e6:.0f} MB, with {len([*SITE.glob('_frames/*')])} frames")
print(f"A first load: {min(sizes) / 1e6:.2f} to {max(sizes) / 1e6:.2f} MB")
print(f"{len(times)} moves: median {np.median(times):.0f} ms, slowest {times.max():.0f} ms")
