"""Makes the README's picture from some features of a discovery's report. It needs Chromium.

python -m experiments.release.discovery_picture RUN FEATURE...
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "discovery.png"
KEEP_ONLY = """(section, names) => {
    for (const child of section.children)
        if (!child.matches("svg") && !names.includes(child.querySelector("code")?.textContent))
            child.style.display = "none";
}"""

run, *names = sys.argv[1:]
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto(Path(run, "report.html").resolve().as_uri())
    features = page.locator("#features")
    features.evaluate(KEEP_ONLY, names)
    features.screenshot(path=PICTURE)
