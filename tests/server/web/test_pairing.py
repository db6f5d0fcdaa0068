import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support import sealegs


def test_a_pairing_opens_one_live_socket_until_it_is_revoked(serve):
    server = serve()
    address, _, token = sealegs("pair", "default", "--url", server.url).strip().partition("#")
    paired = {"Authorization": f"Bearer {token}"}
    assert address == server.live_url()
    assert server.http.get("/v1/stations/default", headers=paired).status_code == 401
    with pytest.raises(InvalidStatus, match="401"), server.client("other", additional_headers=paired):
        pass
    with server.client(additional_headers=paired) as client:
        assert client.until()["id"] == "default"
        assert sealegs("pair", "default", "--revoke") == "Pairings revoked: 1\n"
        with pytest.raises(ConnectionClosed, match="revoked"):
            client.until(state="never", timeout=10)
    with pytest.raises(InvalidStatus, match="401"), server.client(additional_headers=paired):
        pass


def test_a_removed_stations_pairings_do_not_open_a_later_one_of_its_name(serve):
    server = serve()
    server.http.put("/v1/stations/booth")
    paired = {"Authorization": f"Bearer {sealegs('pair', 'booth', '--url', server.url).strip().partition('#')[2]}"}
    server.http.delete("/v1/stations/booth")
    with pytest.raises(InvalidStatus, match="401"), server.client("booth", additional_headers=paired):
        pass
