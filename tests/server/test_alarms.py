from support.signals import sway


def alarms(server):
    return {alarm["kind"]: alarm for alarm in server.http.get("/v1/alarms").json()}


def test_an_alarm_about_a_person_survives_a_restart_and_closes_once_it_is_over_and_acknowledged(serve):
    server = serve()
    server.http.patch("/v1/stations/default/settings", json={"record": False})
    server.http.post("/v1/stations/default/wearer", json={"participant": "Adalind"})
    server.http.post("/v1/stations/default/reports", json={"fms": 18})
    raised = alarms(server)
    assert (set(raised), "Adalind" in str(raised)) == ({"unwell", "break"}, False)
    assert server.http.post(f"/v1/alarms/{raised['break']['id']}/acknowledge").json()["acknowledged"]
    server.stop()

    server = serve()
    assert alarms(server) == raised | {"break": raised["break"] | {"acknowledged": True}}
    server.http.post("/v1/stations/default/wearer", json={})
    assert alarms(server) == {"unwell": raised["unwell"] | {"active": False}}
    path = f"/v1/alarms/{raised['unwell']['id']}/acknowledge"
    assert [server.http.post(path).status_code for _ in range(2)] == [200, 404]
    assert alarms(server) == {}


def test_a_sensor_that_never_started_or_dies_raises_an_alarm_that_closes_by_itself(serve):
    server = serve(pace=4)
    with server.client() as client:
        client.send("headset", on=True)
        client.until(lambda _: "sensor" in alarms(server))
        seconds = iter(sway(600).reshape(-1, 40, 4))
        client.until(lambda _: client.samples(next(seconds)) or not alarms(server))
        client.until(lambda _: "board" in alarms(server).get("sensor", {}).get("text", ""))


def test_a_device_that_is_missing_raises_an_alarm_with_nobody_there(serve, tmp_path):
    server = serve("--source", f"serial:{tmp_path / 'absent'}", pace=4)
    with server.client() as client:
        assert client.until(lambda _: "sensor" in alarms(server))["presence"] == "vacant"
