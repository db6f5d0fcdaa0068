"""The dashboard, in real Chromium against a real server."""

import zipfile

import pytest
from playwright.sync_api import expect

from support.browser import HOSTILE, outage, picture, press
from support.signals import sway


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
