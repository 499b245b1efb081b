import shutil
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from memorax.hosts.plugin_host import home_host

expect.set_options(timeout=30_000)


class Dashboard:
    """A signed-in tab, which notes all that a page must never do."""

    def __init__(self, browser, product):
        self.product = product
        self.project = home_host(product.home, "dashboard").at(product.cwd)
        self.page = browser.new_page(viewport={"width": 1280, "height": 800}, locale="en-US")
        self.faults, self.expected = [], ()
        link = self.trusting(self.project.sign_in_link())
        # Chromium reports a breach of the content security policy as a console error.
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.type), dialog.dismiss()))
        self.page.on(
            "request",
            lambda r: urlsplit(r.url).netloc != self._origin and self.faults.append(r.url),
        )
        scopes = self.project.scopes()
        [self.scope] = [each.id for each in scopes if each.folder == str(product.cwd)]
        self._address = link

    def trusting(self, link):
        """From now on, requests may go to the backend of this link only."""
        self._origin = urlsplit(link).netloc
        return link

    def open(self, name, **params):
        address = f"{self._address}#/{name}?{urlencode({'scope': self.scope, **params})}"
        self.page.goto(address)
        self._address = self.page.url.partition("#")[0]
        expect(self.page.locator(f"main[data-page={name}]:not([aria-busy])")).to_be_visible()
        return self.page

    def close(self):
        self.page.close()
        assert [f for f in self.faults if not any(part in f for part in self.expected)] == []


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need `chromium` on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def dashboard(browser, memorax):
    tab = Dashboard(browser, memorax)
    yield tab
    tab.close()


@pytest.fixture
def second_tab(browser, memorax):
    tab = Dashboard(browser, memorax)
    yield tab
    tab.close()


@pytest.fixture
def dashboard_on_its_own(browser, fresh):
    fresh.run("start")
    tab = Dashboard(browser, fresh)
    yield tab
    tab.close()
