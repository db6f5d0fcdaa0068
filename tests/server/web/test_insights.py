import io
import zipfile

import psutil
from playwright.sync_api import expect

from sealegs.assessment.insights.example import example
from support.browser import HOSTILE, picture, press
from support.plays import play, store


def test_the_routes_work_outside_the_live_process(serve):
    server = serve()
    store(server.data_dir, [play((0, {"scene": "cave"}), (0, 0), (60, 3), participant="Ada")])
    assert server.http.get("/v1/insights?label=scene%3Dcave").json()["groups"][0]["rise_per_min"] == 3
    document = server.http.get("/v1/insights/report.html").text
    assert "cave" in document
    assert "Ada" not in document
    with zipfile.ZipFile(io.BytesIO(server.http.get("/v1/insights/tables.zip").content)) as tables:
        assert b",Ada," in tables.read("ratings.csv")
    for query, cause in (("since=May", "since"), ("versions=1&versions=2", "two versions")):
        refusal = server.http.get(f"/v1/insights?{query}")
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True)
    assert not psutil.Process(server.process.pid).children()


def test_the_page_leads_from_a_ranking_to_its_recordings(serve, page):
    server = serve()
    page.goto(server.link)
    page.get_by_role("link", name="Insights").click()
    expect(page.get_by_role("link", name="See it on simulated playtests")).to_be_visible()

    store(server.data_dir, [*example(), play((0, {"scene": HOSTILE}), (0, 0), (60, 1), simulated=True)])
    page.reload()
    expect(page.locator(".finding")).to_contain_text("are simulated")
    expect(page.locator(".rank").first).to_contain_text("Mine cart")
    expect(page.locator(".rank", has_text=HOSTILE)).to_contain_text("too few")
    assert page.locator(".rank").first.get_attribute("href") == "#/history?label=scene%3DMine+cart"
    picture(page, "insights")

    page.get_by_text("Filters").click()
    page.get_by_label("Label").fill("version=1.1")
    press(page, "Apply")
    expect(page.locator(".finding")).to_contain_text("Recordings: 28")
    page.get_by_label("Group by").select_option("station")
    expect(page.locator(".rank").first).to_contain_text("booth")
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    picture(page, "insights-phone")
    page.locator(".people a:has(circle)").first.click()
    page.wait_for_url("**/#/history/*")
