import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from report.samples import baseline, hostile, recorded, result, run, trained
from report.test_grouping import PLAIN, TIMED, with_job
from scripts import UP, Script

from conformance import bundled
from conformance.gate.standing import gate
from conformance.judge.replay import judge
from conformance.report import html
from conformance.report.evidence import Sheet
from conformance.report.publish import publish, render
from conformance.store.baseline import load_baseline
from conformance.store.runs import save

pytestmark = pytest.mark.browser

FAILURE = "logs/kept-after-backoff-limit@job"
NOT_RUN = ["· unsupported", "· not checked"]
MATRIX = (bundled.CASES.parent / "docs/matrix.html").as_uri()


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
        result("else/lacking", "unsupported"),
        result("else/queued", "unsupported", untestable=True, message="it needs --with kueue"),
    ]
    real.results[0].file = f"/home/someone/lib/conformance/data/cases/{real.results[0].case}.yaml"
    publish(real, out, baseline({"reason": "waits for upstream", "link": "https://github.com/o/r/issues/3358"}))
    return (out / "index.html").as_uri()


def test_the_first_screen_says_what_is_new(page, url):
    page.goto(url)
    expect(page.locator("h1")).to_contain_text("Gate failed: 1 new failure")
    expect(page.locator(".answer")).to_contain_text("Do not merge yet.")
    expect(page.locator(".new h2")).to_have_text("New against the baseline: 1 failure from 1 cause")
    expect(page.locator(f"main > section a[href='#{FAILURE}']")).to_have_count(1)
    for words in (".new .seen", ".new .copyable", "h2:text('Known: 1 failure from 1 cause')"):
        expect(page.locator(words)).to_be_in_viewport()
    expect(page.get_by_text("it needs --with kueue")).to_be_hidden()
    expect(page.locator("#matrix a")).to_have_text(["✕ fail new", "✕ fail known", "✓ pass", "! error", *NOT_RUN])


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
    expect(page.locator("#shown")).to_have_text("0 of 5 behaviours")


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
    for key in (*["Tab"] * 6, "ArrowDown", "ArrowUp", "ArrowRight", "Enter"):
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


def shown(page):
    return page.locator("#matrix tr[data-level]:visible code")


def test_each_column_has_its_totals(page, url):
    page.goto(url)
    expect(page.locator("#matrix .totals td")).to_have_text(["2 fail 1 error 1 unsupported 1 not checked", "1 pass"])
    page.get_by_label("Area").select_option("ttl")
    expect(page.locator("#matrix .totals td")).to_have_text(["1 fail 1 error", "1 pass"])


def test_area_and_passing_filters_and_clearing_them(page, url):
    page.goto(url)
    page.get_by_label("Area").select_option("ttl")
    expect(shown(page)).to_have_text(["ttl/a", "ttl/b"])
    page.get_by_text("Passing").click()
    expect(shown(page)).to_have_text(["ttl/a"])
    page.get_by_role("button", name="Clear").click()
    expect(shown(page)).to_have_count(5)


def test_after_back_the_rows_match_the_controls(page, url, tmp_path):
    (tmp_path / "elsewhere.html").write_text("<link rel=icon href=data:,>")
    page.goto(url)
    page.get_by_label("Area").select_option("ttl")
    page.goto((tmp_path / "elsewhere.html").as_uri())
    page.go_back()
    expect(page.get_by_label("Area")).to_have_value("ttl")
    expect(shown(page)).to_have_text(["ttl/a", "ttl/b"])


def test_search_finds_every_word_that_a_row_shows(page, url):
    page.goto(url)
    row = page.locator("#matrix tr[data-level]").nth(1)
    for word in row.inner_text().split():
        page.get_by_label("Search").fill(word)
        expect(row).to_be_visible()
    page.get_by_label("Search").fill("known")
    expect(shown(page)).to_have_text(["ttl/a"])


def test_search_finds_a_report_by_its_number_and_a_failure_by_its_reason(page, url):
    page.goto(url)
    for words, found in (("#3358", ["ttl/a"]), ("o/r#3358", ["ttl/a"]), ("#335", []), ("upstream", ["ttl/a"])):
        page.get_by_label("Search").fill(words)
        expect(shown(page)).to_have_text(found)


def test_search_finds_failures_by_what_they_have_in_common(page, tmp_path):
    results = [with_job(tmp_path, f"timed/{name}", "fail", TIMED) for name in "ab"]
    results += [with_job(tmp_path, f"fine/{number}", "pass", PLAIN) for number in range(60)]
    publish(run(*results), tmp_path, baseline())
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_label("Search").fill("ttlSecondsAfterFinished")
    expect(shown(page)).to_have_text(["timed/a", "timed/b"])


def test_what_was_not_checked_is_not_unsupported_and_the_address_keeps_the_filter(page, url):
    page.goto(url)
    for name, found in (("Unsupported", "else/lacking"), ("Not checked", "else/queued")):
        page.locator("#filters").get_by_text(name).click()
        expect(shown(page)).to_have_text([found])
    page.get_by_label("Search").fill("kueue")
    expect(page).to_have_url(f"{url}?show=unchecked&words=kueue")
    page.goto(f"{url}?show=unchecked&words=kueue&level=no-such")
    expect(shown(page)).to_have_text(["else/queued"])
    expect(page.get_by_label("Search")).to_have_value("kueue")


def test_back_leaves_the_report_however_many_panels_were_closed(page, url):
    page.goto(url)
    for index in range(3):
        page.locator("#matrix a").nth(index).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page).to_have_url(url)
    page.go_back()
    assert page.url == "about:blank"


def test_a_link_to_a_result_that_is_not_there_says_so(page, url):
    page.goto(f"{url}#ttl/gone@job")
    expect(page.get_by_role("alert")).to_contain_text("no result ttl/gone@job")
    page.locator("#matrix a").first.click()
    expect(page.locator("#missing")).to_be_hidden()


def test_no_page_names_the_installation(page, url, tmp_path):
    page.goto(f"{url}#{FAILURE}")
    expect(page.get_by_role("dialog")).to_contain_text("The case cases/logs/kept-after-backoff-limit.yaml:")
    assert "/home/someone" not in page.content()
    publish(run(result("logs/kept-after-deadline")), tmp_path, load_baseline("kubernetes-job"))
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("main")).to_contain_text("kubernetes-job is a shipped baseline")
    assert str(bundled.BASELINES) not in page.content()


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    results = [result(f"a/{row:02}", dialect=f"a-long-name-{column}") for row in range(40) for column in range(14)]
    out = tmp_path_factory.mktemp("wide")
    (out / "index.html").write_text(html.page([Sheet(gate(run(*results), None, folder=out))], out))
    return (out / "index.html").as_uri()


IS_ON_TOP = """(element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const corners = [[left + 6, top + 2], [right - 6, bottom - 2]];
    return corners.every((at) => element.contains(document.elementFromPoint(...at)));
}"""


@pytest.mark.parametrize("width", [1600, 1100, 375])
def test_the_headers_stick_and_never_hide_the_focused_cell(page, wide, width):
    page.set_viewport_size({"width": width, "height": 500})
    page.goto(wide)
    page.locator("#matrix a").last.focus()
    for key in ["ArrowUp"] * 14 + ["ArrowLeft"] * 6:
        page.keyboard.press(key)
        assert page.locator(":focus").evaluate(IS_ON_TOP)
    assert page.locator("#matrix thead th", has_text="a-long-name-3").evaluate(IS_ON_TOP)
    assert page.locator("#matrix tr:has(:focus) th").evaluate(IS_ON_TOP)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def open_scripted(page, out, script, log=""):
    entries = [*script.entries, {"type": "end", "t": script.t}]
    (out / "evidence/a").mkdir(parents=True)
    (out / "evidence/a/timeline.jsonl").write_text("".join(json.dumps(each) + "\n" for each in entries))
    (out / "logs").mkdir()
    (out / "logs/operator.log").write_text(log)
    trial = judge(entries, script.plan).model_copy(update={"evidence": "evidence/a"})
    others = [result(f"other/{number}") for number in range(300)]
    save(scripted := run(result(verdict="fail", trials=[trial]), *others), out)
    render([Sheet(gate(scripted, None, folder=out))], out)
    page.goto(f"{(out / 'index.html').as_uri()}#ttl/a@job")
    return page.get_by_role("dialog")


def test_a_failure_says_why_logs_and_events_are_missing_and_has_the_operators_whole_log(page, tmp_path):
    script = Script(UP, {"eventually": {"job": "Failed"}}).pod("Running").gone("p1").at(11).close(2)
    log = "".join(f"ns line {number} of a long log\n" for number in range(3000))
    panel = open_scripted(page, tmp_path, script, log)
    for words in ("No log of leader: the pod was deleted", "The events could not be read", "ns line 0 of"):
        expect(panel).to_contain_text(words)


def test_a_step_that_was_not_refused_says_so_and_downtime_is_a_span(page, tmp_path):
    patch = {"patch": {"policy": {"backoffLimit": 1}}, "expect": "rejected"}
    script = Script({"operator": "kill"}, {"operator": "start"}, patch).at(1).act(1).at(7).act(2).at(8).act(3)
    panel = open_scripted(page, tmp_path, script)
    expect(panel.locator(".label.action").last).to_contain_text("the API server accepted it")
    expect(panel.locator("svg.operator [data-tone=down] title")).to_have_text("1.00s to 7.00s: Down (kill)")


def test_a_deadline_is_drawn_and_a_window_that_went_on_says_why(page, tmp_path):
    script = Script(UP, {"eventually": {"job": "Failed"}, "within": 10}).pod("Running").at(1)
    script.object("job", "PyTorchJob", "kubeflow.org/v1", spec={"runPolicy": {"activeDeadlineSeconds": 5}})
    panel = open_scripted(page, tmp_path, script.add("lag", seconds=1.5).at(16.9).close(2))
    expect(panel.locator(".label.timer")).to_have_text("activeDeadlineSeconds: 5due at 5.0s")
    expect(panel.locator("svg.job line.due")).to_have_count(1)
    expect(panel.locator(".label.failed small")).to_have_text(
        "watched 6.9s beyond its 10s, waiting for the operator to show that it had caught up (it was up to 1.5s behind)"
    )


def test_a_training_run_has_its_table_its_chart_and_its_measurements(page, tmp_path):
    publish(trained(), tmp_path, None)
    page.set_viewport_size({"width": 375, "height": 600})
    page.goto((tmp_path / "index.html").as_uri())
    page.locator("#surviving-faults").get_by_text("✓ 8 to 12 s").click()
    panel = page.get_by_role("dialog")
    expect(panel.locator(".plot path")).to_have_text(["rank 0", "rank 1"] * 2)
    expect(panel.locator(".chart p").first).to_have_text("1 delete rank 1")
    expect(panel.locator(".about").first).to_contain_text("recovery8 ssteps redone3")
    assert page.evaluate(CUT_OFF % "false") == []


def test_advice_on_a_stale_baseline_names_the_command_and_no_line(page, tmp_path):
    publish(run(result()), tmp_path, baseline({}))
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator(".news")).to_contain_text(f"conformance baseline {tmp_path}")
    expect(page.locator(".news")).not_to_contain_text("delete line")


CUT_OFF = """[...document.querySelectorAll('html, dialog, article, section > *, .cause, details pre, .scrolls')]
    .filter((each) => each.scrollWidth > each.clientWidth + 1 ||
        (%s && each.tagName != 'HTML' && each.scrollHeight > each.clientHeight + 1))
    .map((each) => each.className || each.tagName)"""


@pytest.mark.parametrize("anchor", ["", f"#{FAILURE}"])
@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 720)])
def test_nothing_is_cut_off_on_a_phone_or_in_print(page, url, anchor, media, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.emulate_media(media=media)
    page.goto(url + anchor)
    expect(page.locator("dialog h2" if anchor else "h1")).to_be_visible()
    assert page.evaluate(CUT_OFF % json.dumps(media == "print")) == []


def test_the_published_matrix_has_each_api_with_totals_and_leads_to_the_release_that_fixes_a_bug(page):
    page.goto(MATRIX)
    expect(page.locator("#newest").get_by_text("pytorchjob")).to_be_in_viewport()
    heads = page.locator("#matrix [data-in]:visible")
    expect(heads).to_have_count(page.locator("#newest tbody tr").count())
    page.get_by_label("Search").fill("#3358")
    expect(page.locator("#causes > li:visible")).to_contain_text(["Still in the newest tested release"])
    expect(page.locator("#matrix .totals td:visible", has_text="3 fail").first).to_be_visible()
    page.get_by_label("Search").fill("")
    page.get_by_label("Columns").select_option("training-operator tfjob")
    expect(heads.first).to_have_text("tfjob training-operator v1.4.0")
    page.locator("[id='ttl/deleted-after-success'] a:visible").first.click()
    expect(page.locator(".causes li:target")).to_contain_text("Green on v1.5.0")


def test_the_published_matrix_fits_a_phone_and_a_sheet_of_paper(page):
    page.set_viewport_size({"width": 375, "height": 600})
    page.goto(MATRIX)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.set_viewport_size({"width": 1030, "height": 700})  # A4 across, within its margins
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF % "true") == []
    expect(page.locator("body")).to_have_css("page", "wide")
    assert page.locator("#matrix [data-in]:visible").first.bounding_box()["width"] > 40
