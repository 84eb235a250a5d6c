import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from report.samples import baseline, hostile, recorded, result

from conformance.report.publish import publish

pytestmark = pytest.mark.browser

FAILURE = "logs/kept-after-backoff-limit@job"


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or complaints.append(request.url))
    yield page
    page.close()
    assert complaints == []


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    real = recorded(out := tmp_path_factory.mktemp("report") / "out")
    real.results += [
        result("ttl/a", "fail", message="a lost timer"),
        result("ttl/a", dialect="tfjob"),
        result("ttl/b", "error", level="advisory"),
    ]
    publish(real, out, baseline({"reason": "waits for upstream"}))
    return (out / "index.html").as_uri()


def test_the_first_screen_says_what_is_new(page, url):
    page.goto(url)
    expect(page.locator("h1")).to_contain_text("Gate failed: 1 new failure")
    expect(page.locator(".news a")).to_have_text(["logs/kept-after-backoff-limit on job"])
    expect(page.locator("#matrix a")).to_have_text(["✕ fail new", "✕ fail known", "✓ pass", "! error"])
    expect(page.locator("#matrix a").first).to_be_in_viewport()


def test_filters_and_search(page, url):
    page.goto(url)
    shown = page.locator("#matrix tr[data-level]:visible code")
    page.locator("#filters").get_by_text("Unexpected").click()
    expect(shown).to_have_text(["logs/kept-after-backoff-limit"])
    page.get_by_text("All", exact=True).click()
    page.get_by_label("Level").select_option("advisory")
    expect(shown).to_have_text(["ttl/b"])
    page.get_by_label("Level").select_option("")
    page.get_by_label("Search").fill("TIMER lost")
    expect(shown).to_have_text(["ttl/a"])
    page.get_by_label("Dialect").select_option("tfjob")
    expect(page.locator("#shown")).to_have_text("0 of 3 behaviours")


def test_a_cell_explains_its_failure(page, url):
    page.goto(url)
    page.locator("#matrix a").first.click()
    panel = page.get_by_role("dialog")
    expect(panel.locator(".versus h3")).to_have_text(["Expected", "Seen"])
    expect(panel.locator("mark").first).to_contain_text("fails here")
    expect(panel.locator("svg.job [data-tone=failed]").first).to_be_visible()
    expect(panel.locator("svg.pod").first).to_be_visible()
    expect(panel.locator("svg.window.failed")).to_have_count(1)
    expect(panel.locator(".facts pre")).to_contain_text("conformance run")
    expect(panel.locator(".facts a[href^='https://']").first).to_be_visible()
    panel.get_by_text("Job manifest").click()
    expect(panel.get_by_text("kind: Job")).to_be_visible()
    assert page.url == f"{url}#{FAILURE}"
    page.go_back()
    expect(panel).to_be_hidden()


def test_a_link_opens_its_cell(page, url):
    page.goto(f"{url}#ttl/a@job")
    expect(page.get_by_role("dialog")).to_contain_text("Known failure: waits for upstream")


def test_the_keyboard_is_enough(page, url):
    page.goto(url)
    page.keyboard.press("/")
    page.keyboard.type("ttl/")
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowDown", "ArrowUp", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("ttl/a on tfjob")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#matrix a.pass")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_it_follows_the_colour_scheme(page, url):
    page.goto(url)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 25)")


def test_hostile_text_stays_text(page, tmp_path):
    publish(hostile(tmp_path / "out"), tmp_path / "out", None)
    page.goto((tmp_path / "out/index.html").as_uri())
    for index in range(2):
        page.locator("#matrix a").nth(index).click()
        expect(page.get_by_role("dialog")).to_contain_text("<script>document.title='ran'</script>")
        expect(page.locator("img, dialog script, [href^=javascript]")).to_have_count(0)
        page.keyboard.press("Escape")
    assert page.title().startswith("Gate failed")
