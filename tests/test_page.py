import csv
import json
import re
import shutil

import pytest
from conftest import serving
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)  # the first request of each shape compiles


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, url):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
    page.goto(url)
    expect(page.locator("#verdict")).to_contain_text("Verified")
    yield page
    page.close()
    assert not faults


def says(page, *words):
    expect(page.locator("#text mark")).to_have_text([re.compile(re.escape(w)) for w in words])


def test_facts_move_by_mouse_and_by_keyboard_and_the_text_follows(page):
    says(page, "Juniper", "pub", "French", "The Old Mill")
    page.get_by_label("Move near", exact=True).drag_to(page.locator("#plan h2"))
    says(page, "The Old Mill", "Juniper", "pub", "French")
    page.get_by_label("Move name", exact=True).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    says(page, "The Old Mill", "pub", "French", "Juniper")
    colour = "node => getComputedStyle(node).backgroundColor"
    facts, marks = (page.locator(selector).all() for selector in ("#facts li", "#text mark"))
    assert [fact.evaluate(colour) for fact in facts] == [mark.evaluate(colour) for mark in marks]
    expect(page.locator("#wordings li")).to_have_count(3)
    page.get_by_role("button", name="natural order").click()
    expect(page.locator("#mr")).to_contain_text("name[Juniper], eatType[pub], ")
    expect(page.locator("#text")).to_have_text(re.compile("^Juniper"))


def test_values_breaks_and_length_can_be_set(page):
    page.get_by_label("Remove near").click()
    page.get_by_role("button", name="+ area").click()
    page.get_by_label("area", exact=True).select_option("riverside")
    page.get_by_label("food", exact=True).fill("Ethiopian")
    page.get_by_label("End the sentence after eatType").click()
    expect(page.locator("#text")).to_have_text(re.compile(r"pub\. .*Ethiopian.*river"))
    before = page.locator("#text").inner_text()
    page.locator("#length").select_option("long")
    page.wait_for_function(
        "n => document.getElementById('text').textContent.length > n", arg=len(before)
    )
    page.get_by_label("name", exact=True).fill("")
    expect(page.locator("#verdict")).to_have_text("name has an empty value")


def test_markup_stays_text_and_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("name", exact=True).fill("😀<b>x</b>")
    says(page, "😀<b>x</b>", "pub", "French", "The Old Mill")
    assert page.locator("b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_pasted_text_has_its_faults_marked(page):
    page.get_by_role("button", name="Check").click()
    page.locator("#pasted").fill("Juniper serves Italian food and is a cheap pub.")
    findings = ["Missing: near[The Old Mill]", "Added: priceRange[cheap]", "Wrong: food", "Out of"]
    expect(page.locator("#findings li")).to_contain_text(findings)
    expect(page.locator("#marked .fault")).to_have_text(["Italian food", "cheap"])
    expect(page.locator("#facts .missing .attribute")).to_have_text("near")


def test_a_file_comes_back_with_its_names_as_text(page, write):
    page.get_by_role("button", name="File").click()
    table = "MR;note\nname[=1+1], food[Thai];x\nname[<b>é</b>], food[Thai];y\nname[A], fod[B];z\n"
    page.locator("#upload").set_input_files(write("plans.csv", table))
    expect(page.locator("#progress")).to_have_text("2 of 3 rows passed.")
    assert page.locator("b").count() == 0

    def download(name):
        with page.expect_download() as started:
            page.get_by_text(name).click()
        return started.value.path().read_text("utf-8-sig").splitlines()

    formula, markup, bad = csv.DictReader(download("results.csv"))
    assert formula["text"].startswith("'=1+1 ") and markup["text"].startswith("<b>é</b> ")
    assert "did you mean 'food'" in bad["error"]
    assert json.loads(download("results.jsonl")[0])["text"].startswith("=1+1 ")


def test_the_form_follows_the_schema_of_another_domain(page, model):
    with serving(model) as address:
        page.goto(address)
        expect(page.locator("#facts .attribute")).to_have_text(
            ["name", "terrain", "duration", "dogs"]
        )
        page.get_by_label("terrain", exact=True).select_option("moor")
        expect(page.locator("#text")).to_contain_text("moor")
        expect(page.locator("#wordings li").first).to_contain_text("moor")
