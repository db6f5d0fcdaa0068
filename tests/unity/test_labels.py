"""Labels and zones, as the service's own merging sees them."""

from sealegs.server.protocol import INCOMING, MOST_LABELS
from sealegs.server.station.labels import Labels
from unity.game import ONE_RUNTIME

OWN = {"game": "Höhle", "version": "1.2", "scene": "Menu"}


def labels(game, service):
    game.run()
    merged = Labels()
    for message in service.heard(game):
        if message["type"] == "labels":
            merged.merge(INCOMING.validate_python(message).labels, 1)
    return merged.now


@ONE_RUNTIME
def test_labels_follow_the_game_within_the_services_limits_and_outlive_a_connection(game, service):
    game.start(service.address)
    game.run(ActiveScene="Cave")
    assert labels(game, service) == OWN | {"scene": "Cave"}
    game["ActiveScene"] = "Level 07"
    for key, value in [("scene", "Lava"), ("version", None), ("long", "x" + "🤢" * 60), ("week", "1"), ("k" * 41, "1")]:
        game.call("comfort.Label", key, value)
    for number in range(MOST_LABELS - 2):
        game.call("comfort.Label", f"k{number}", number)
    expected = {"game": "Höhle", "scene": "Lava", "long": "x" + "🤢" * 49}
    expected |= {f"k{number}": str(number) for number in range(MOST_LABELS - 3)}
    assert labels(game, service) == expected
    assert len(game["Warnings"]) == 3

    service.received.clear()
    game.run(**{"comfort.enabled": False})
    game.run(**{"comfort.enabled": True})
    assert labels(game, service) == expected


@ONE_RUNTIME
def test_the_zone_is_the_smallest_that_holds_the_head(game, service):
    for zone in [("Nook", 0, 1), ("Hall", 0, 10), ("Yard", 12, 10)]:
        game.call("AddZone", *zone)
    game.start(service.address)

    def zone_after(metres=0, **settings):
        game.call("Teleport", metres)
        game.run(**settings)
        return labels(game, service).get("zone")

    assert [zone_after(), zone_after(1.2), zone_after(4)] == ["Nook", "Nook", "Hall"]  # the border does not flicker
    assert zone_after(6, **{"Yard.zone": "Garden"}) == "Garden"
    assert zone_after(-11, **{"NookVolume.enabled": False}) == "Hall"
    assert zone_after(**{"Hall.enabled": False}) is None  # as when its scene is unloaded
