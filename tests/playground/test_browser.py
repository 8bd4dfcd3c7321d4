"""The page in headless Chromium, against a real server."""

from urllib.parse import urlencode

import pytest

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains, Keys  # noqa: E402
from selenium.webdriver.support.wait import WebDriverWait  # noqa: E402

# Too nearly valid to refute, and with no proof to find.
SLOW = "+".join(f"besselj({n}/7, abs(x-y))*exp(-(x-y)^2/{n})/10^30" for n in range(1, 30)) + " + delta(x,y)"


class Page:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def open(self, **state):
        self.follow(f"{self.address}#{urlencode(state)}")

    def follow(self, link):
        self.browser.get("about:blank")
        self.browser.get(link)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def read(self, selector, property="textContent"):
        script = "return document.querySelector(arguments[0])?.[arguments[1]] ?? ''"
        return self.browser.execute_script(script, selector, property)

    def wait(self, selector, text="", property="textContent"):
        """Until the element has the text, and its panel is not waiting for a newer answer."""

        def ready(_):
            found = self.read(f"{selector}:not([aria-busy=true], [aria-busy=true] *)", property)
            return text in found and found

        return WebDriverWait(self.browser, 100, 0.1).until(ready, f"{selector} never showed {text!r}")

    def type(self, name, text):
        self.find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def press(self, label):
        self.browser.find_element("xpath", f"//button[text()='{label}']").click()

    def picture(self, canvas):
        return self.browser.execute_script("return arguments[0].toDataURL()", self.find(canvas))

    def score(self, panel):
        return float(self.wait(f"#{panel} .score", "%").removesuffix("%"))


@pytest.fixture
def page(browser, address):
    yield Page(browser, address)
    # The browser logs a refusal of bad input; anything else is a script's error or a blocked resource.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_typing_gives_a_verdict_a_proof_features_and_plots(page):
    page.open(formula="")
    page.type("formula", "(xy + 1)^2")
    assert "Proof" in page.wait("#verdict", "Verdict: valid")
    page.wait("#features", "3 features")
    page.wait("#plots img", "Sample paths", "alt")
    assert page.read("#plots img", "naturalWidth") > 500
    loaded = page.browser.execute_script("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert loaded and all(name.startswith(page.address) for name in loaded)


def test_the_gallery_gives_a_counterexample_and_a_link_restores_it(page):
    page.open(formula="")
    page.press("Maximum")
    shown = page.wait("#verdict", "Verdict: invalid")
    page.wait("#plots img", "Counterexample", "alt")
    assert not page.find("#features").is_displayed()
    page.follow(page.browser.current_url)
    assert page.wait("#verdict", "Verdict") == shown
    assert [page.read(f"[name={name}]", "value") for name in ("formula", "domain")] == ["max(x, y)", "[0,inf)"]


def test_an_error_is_shown_as_text_and_goes_when_mended(page):
    page.open(formula="<img src=x onerror=alert(1)>")
    page.wait("#verdict .error", "<img")
    assert not page.read("#verdict img", "src")
    page.type("formula", "exp(x*y")
    page.wait("#verdict .error", "never closed")
    page.find("[name=formula]").send_keys(")")
    page.wait("#verdict", "Verdict: valid")


def test_a_slow_formula_holds_up_neither_the_page_nor_the_server(page):
    page.open(formula=SLOW)
    page.press("Lesson 1: Feature space")
    page.wait("#map", "4 features")
    assert page.read("#verdict", "ariaBusy") == "true"
    page.press("Check a kernel")
    page.press("Cosine")
    page.wait("#verdict", "Verdict: valid")


def test_the_feature_space_lesson(page):
    page.open(page="space", points="1")
    page.wait("#products", "(1, 1.732, 1.732, 1)88")
    before = page.picture("#curve")
    page.find("#line").click()
    page.wait("#products", "k(x, 0)")
    clicked = page.picture("#curve")
    ActionChains(page.browser).drag_and_drop_by_offset(page.find("#curve"), 80, 20).perform()
    turned = page.picture("#curve")
    assert len({before, clicked, turned}) == 3
    page.follow(page.browser.current_url)
    page.wait("#products", "k(x, 0)")
    assert page.picture("#curve") == turned
    page.find("#line").click()
    page.wait("#products", "k(x, 1)")
    page.press("(x*y + 1)^5")
    page.wait("#map", "6 features")
    page.wait("#projection", "projected")


def test_the_kernel_trick_lesson(page):
    page.open(page="trick")
    assert page.score("linear") < 85 and page.score("chosen") > 95
    assert page.read("#gamma-value") == "10"
    page.wait("#standing .badge-valid", "valid")
    page.find("[name=gamma]").send_keys(Keys.HOME)
    assert page.read("#gamma-value") == "0.1" and page.score("chosen") < 85
    drawn = page.read("#linear img", "src")
    page.find("[name=penalty]").send_keys(Keys.HOME)
    assert page.wait("#linear img", "png", "src") != drawn
    page.type("kernel", "1 - ||x - y||^2")
    page.wait("#standing .badge-invalid", "invalid")
    page.find("#standing a").click()
    page.wait("#verdict", "Verdict: invalid")
