"""The dashboard, in real Chromium against a real server. Set SCREENSHOTS to a folder to keep pictures."""

import csv
import os
import shutil
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from sealegs.assessment.regression import Line
from support import sealegs
from support.signals import sway

HOSTILE = "<img src=x onerror=alert(1)>"
QUIET = [
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    browser_path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path, args=QUIET)
        page, hosts = browser.new_page(viewport={"width": 1280, "height": 900}), set()
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith("http") and hosts.add(urlsplit(request.url).netloc))
        page.on(
            "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else page.errors.append(dialog.message)
        )
        yield page
        browser.close()
    assert page.errors == []
    assert len(hosts) == 1


@contextmanager
def outage(page):
    """The browser itself logs each refused connection. Any other error still counts."""
    yield
    page.errors[:] = [text for text in page.errors if "net::ERR_" not in text and "WebSocket connection" not in text]


def picture(page, name):
    page.wait_for_timeout(300)  # for charts to fit
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def keep_feeding(client, page, locator, **how):
    """Send sway, a second at a time, until the page shows something."""
    start = (client.until()["t_s"] or 0) + 0.025
    for rows in sway(400, start=max(start, getattr(client, "sent_s", 0)), seed=1, **how).reshape(-1, 40, 4):
        client.samples(rows)
        client.sent_s = rows[-1, 0] + 0.025
        page.wait_for_timeout(60)
        if locator.is_visible():
            return
    pytest.fail(f"{locator} never showed")


def test_calibrate_alert_tune_restart_then_open_export_and_erase(page, serve, tmp_path):
    server = serve()
    page.goto(server.link)
    expect(page.get_by_text("Nothing is sending samples yet")).to_be_visible()
    page.get_by_label("New station").fill("booth-2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="booth-2")).to_contain_text("Idle")
    page.get_by_role("link", name="default").press("Enter")

    with server.client() as client:
        client.send("headset", on=True)
        press(page, "Calibrate")
        keep_feeding(client, page, page.get_by_text("✓ Steady"))
        for label, value, button in (
            ("Participant", HOSTILE, "Name"),
            ("Rating", "3", "Rate"),
            ("Mark", "tunnel", "Add"),
        ):
            page.get_by_label(label).fill(value)
            press(page, button)
        keep_feeding(client, page, page.get_by_text("▲ Alert", exact=True), gain=3)
        expect(page.locator(".tile")).to_contain_text(HOSTILE)
        expect(page.get_by_label("Events")).to_contain_text("Mark: tunnel")
        expect(page.get_by_text("would have raised 1 alert")).to_be_visible()
        press(page, "Sound off")
        expect(page.get_by_text("Alert at default")).to_be_visible()
        picture(page, "station")
        press(page, "Acknowledge")
        expect(page.get_by_text("Alert at default")).to_be_hidden()

        page.get_by_label("Threshold", exact=True).fill("2.95")
        expect(page.get_by_text("2.95 would have raised")).to_be_visible()
        assert client.until()["threshold"] == 1
        press(page, "Apply")
        client.until(threshold=2.95)
        expect(page.get_by_text("✕ board: no signal")).to_be_visible()
        client.until(lambda status: server.http.get(f"/v1/sessions/{status['session']}").json()["alerts"])

    with outage(page):
        server.kill()
        expect(page.locator(".tile")).to_contain_text("No connection")
        expect(page.get_by_text("No connection to the service")).to_be_visible()
        picture(page, "offline")
        server = serve(port=server.port)
        expect(page.locator(".tile")).to_contain_text("/ 2.95")
        expect(page.get_by_text("No connection to the service")).to_be_hidden()

    press(page, "Theme")
    page.set_viewport_size({"width": 768, "height": 1024})
    picture(page, "station-tablet-dark")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("cell", name=HOSTILE)).to_be_visible()
    picture(page, "history")
    page.locator("tbody a").first.click()
    chart = page.locator(".u-over").first.bounding_box()
    with page.expect_request(lambda request: "from_s" in request.url):
        page.mouse.move(chart["x"] + 50, chart["y"] + 50)
        page.mouse.down()
        page.mouse.move(chart["x"] + 400, chart["y"] + 50, steps=3)
        page.mouse.up()
    press(page, "Show all")
    picture(page, "recording")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export all").click()
    with zipfile.ZipFile(download.value.path()) as export:
        assert {"sway.csv", "scores.csv", "events.csv", "session.json", "model-1.safetensors"} == set(export.namelist())
    press(page, "Erase")
    expect(page.get_by_text("No recordings")).to_be_visible()


def test_signing_in_with_the_token_and_the_offline_api_docs(page, server):
    page.goto(server.url)
    page.get_by_label("Token").fill(server.headers["Authorization"].split()[1])
    press(page, "Sign in")
    page.get_by_role("heading", name="Stations").wait_for()
    page.errors[:] = [text for text in page.errors if "401" not in text]
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Change Settings")).to_be_visible()


def test_a_whole_visit_survives_a_reload_and_a_restart_and_reaches_the_study(page, serve, tmp_path):
    def answer(word):
        expect(page.get_by_role("radiogroup")).to_have_count(16)
        for radio in page.get_by_label(word, exact=True).all():
            radio.check()
        picture(page, "questionnaire")
        press(page, "Save answers")

    def stand(client, rows):
        press(page, "Record the stance")
        expect(page.get_by_label("Stance")).to_be_visible()
        client.samples(rows)

    server = serve()
    Line(100, 0, error=10, constant_error=30, lowest=0, highest=1e-3, people=40).save(server.data_dir)
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto(server.link)
    page.get_by_role("link", name="Visits").click()
    page.get_by_label("Participant").fill("=1+1")
    page.get_by_label("Condition").select_option("fixed")
    press(page, "Start")
    answer("none")
    with server.client() as client:
        stand(client, sway(55))
        expect(page.get_by_role("button", name="Start VR")).to_be_visible()
        page.reload()
        press(page, "Start VR")
        expect(page.locator(".tile")).to_contain_text("70%")

    with outage(page):
        server.kill()
        server = serve(port=server.port)
        page.reload()
    assert server.http.patch("/v1/stations/default/settings", json={"mode": "adapt"}).status_code == 409
    with server.client() as client:
        client.play(sway(60))
        client.until(lambda status: status["comfort"]["speed"] == 0.7)
        client.send("report", fms=9)
        assert client.until(lambda status: status["estimate"])["participant"] == "=1+1"
        picture(page, "exposure")
        page.get_by_label("Reason for ending").select_option("sickness")
        press(page, "End VR")
        stand(client, sway(55, start=60, seed=1, gain=2))
        answer("slight")
    expect(page.locator(".figures")).to_contain_text("78.5")
    expect(page.get_by_text("outside the range")).to_be_visible()
    picture(page, "visit")
    assert server.http.get("/v1/stations/default/settings").json()["mode"] == "adapt"

    dropout = server.http.post("/v1/visits", json={"participant": "P2"}).json()["id"]
    assert "next step is ssq_before" in server.http.post(f"/v1/visits/{dropout}/stance").json()["detail"]
    server.http.post(f"/v1/visits/{dropout}/end", json={"ending": "withdrew"})
    page.get_by_role("link", name="Visits").first.click()
    expect(page.get_by_role("cell", name="Withdrew")).to_be_visible()
    picture(page, "visits")
    sealegs("study", "--data-dir", server.data_dir, "--out", tmp_path)
    first, second = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    expected = {
        "participant": "'=1+1",
        "condition": "fixed",
        "ending": "sickness",
        "ssq_change": "78.54",
        "peak_fms": "9",
        "lowest_speed": "0.7",
    }
    assert expected.items() <= first.items()
    assert float(first["predicted_ssq_change"]) == pytest.approx(100 * float(first["loss_jump"]), rel=1e-4)
    assert (second["ending"], second["ssq_change"]) == ("withdrew", "")
