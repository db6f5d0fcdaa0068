from hypothesis import given
from hypothesis import strategies as st

from sealegs.detector import Controller


def run(controller, seconds, pressure):
    for _ in range(round(seconds * 10)):
        controller.step(0.1, pressure)
    return controller.comfort.speed


@given(st.lists(st.one_of(st.none(), st.floats(0, 100)), max_size=300), st.floats(0.1, 1))
def test_speed_moves_gently_between_the_floor_and_one(pressures, floor):
    controller = Controller(floor=floor)
    for pressure in pressures:
        before = controller.comfort.speed
        assert floor - 1e-9 <= run(controller, 0.1, pressure) <= 1
        assert -0.016 < controller.comfort.speed - before < 0.004


def test_without_evidence_the_command_holds_for_30_s_and_then_lets_go():
    controller = Controller()
    assert run(controller, 10, 3) == 0.4
    assert run(controller, 29.9, None) == 0.4
    assert 0.4 < run(controller, 10, None) < 1
    assert run(controller, 30, None) == 1
