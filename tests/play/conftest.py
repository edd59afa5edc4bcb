"""The pages in headless Chromium. A test fails on any console error, dialog, or request to another address."""

import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from selfplay.play.open_games import Defaults
from selfplay.play.opponents import Opponents
from selfplay.play.web import HOST, application, open_server
from selfplay.search.limit import Limit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"width": 360, "height": 740}
# The page's pauses take no time, unless a test sets `window.pauses`.
_NO_PAUSES = "{ const later = setTimeout; window.setTimeout = (task, time) => later(task, window.pauses ? time : 0); }"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("the browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    context = browser.new_context()
    faults = []

    def note(message):
        if message.type in ("error", "warning") and "net::ERR" not in message.text:  # Some tests cut the connection.
            faults.append(message.text)

    context.set_default_timeout(300_000)  # The server may have to compile.
    context.add_init_script(_NO_PAUSES)
    context.on("console", note)
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda asked: asked.url.startswith(("file:", f"http://{HOST}:")) or faults.append(asked.url))
    page = context.new_page()
    yield page
    page.set_viewport_size(PHONE)
    width = page.evaluate("document.documentElement.scrollWidth")
    context.close()
    assert not faults
    assert width <= PHONE["width"]


class Player:
    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_function("() => document.body?.ariaBusy === 'false'")

    def press(self, selector):
        self.page.click(selector)
        self.wait()

    def click(self, *spots):
        for spot in spots:
            self.press(f'[data-spot="{spot}"]')

    def centre(self, spot):
        box = self.page.locator(f'[data-spot="{spot}"]').bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def start_from(self, position, side=None):
        self.page.fill("[name=position]", position)
        if side:
            self.page.select_option("[name=side]", side)
        self.press("#setup button")

    def offered(self):
        return self.page.locator(".offered, #choices button").evaluate_all("all => all.map(one => one.dataset.spot)")

    def labels(self):
        return self.page.locator("#board [data-spot]").evaluate_all("all => all.map(one => one.ariaLabel)")

    def moves(self):
        return self.page.locator("#moves [data-ply]").all_inner_texts()

    def text(self, name):
        return self.page.inner_text(f"#{name}")

    def reload(self):
        self.page.reload()
        self.wait()

    def duplicate(self):
        """A second tab that starts with a copy of this one's storage."""
        with self.page.expect_popup() as opened:
            self.page.evaluate("() => { open(location.href); }")
        other = Player(opened.value)
        other.wait()
        return other


@pytest.fixture
def sit_down(page):
    """Serves a model and opens its page. Called again, it restarts the server on the same port and reloads."""
    port = 0
    with ExitStack() as stack:

        def against(model, depth=1, seed=1):
            nonlocal port
            stack.close()
            server = open_server(application(Opponents(str(model)), Defaults(Limit(depth=depth), seed=seed)), port)
            port = server.port
            thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.shutdown)
            page.goto(f"http://{HOST}:{port}/")
            player = Player(page)
            player.wait()
            return player

        yield against
