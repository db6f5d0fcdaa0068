"""The real openvr module, with a stand-in for the runtime behind it, on a fake clock."""

import sys
from itertools import count, islice, takewhile
from threading import Event

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sealegs.detector.types import InputError
from sealegs.drivers import steamvr
from sealegs.drivers.source import Batch, Fault, Feedback, Worn
from sealegs.drivers.steamvr import SteamVR
from support.rig import STILL, Rig
from support.signals import head

openvr = pytest.importorskip("openvr")
MIRROR = np.diag([1, 1, -1])


class Runtime(Event):
    """SteamVR's system and overlay interfaces. It is also the source's stop event, whose waits pass at once."""

    def __init__(self):
        super().__init__()
        self.now, self.running, self.connected, self.launches = 0.0, True, False, 0
        self.level, self.tracking, self.events = openvr.k_EDeviceActivityLevel_UserInteraction, True, []
        self.row = [0, 0, 1.7, 0, 0, 0, 0]
        self.pictures, self.places, self.visible, self.uploads = [], {}, set(), 0

    def wait(self, seconds):
        self.now += seconds
        return self.is_set()

    def ticks(self, stop, period_s):
        return takewhile(lambda _: not stop.wait(period_s), count(1))

    def init(self, kind):
        if not self.running and kind == openvr.VRApplication_Background:
            raise openvr.error_code.InitError_Init_NoServerForBackgroundApp(121)
        self.launches += not self.running
        self.connected = True
        return self

    def shutdown(self):
        self.connected = False

    def getDeviceToAbsoluteTrackingPose(self, origin, ahead_s, poses):
        assert (origin, self.connected) == (openvr.TrackingUniverseStanding, True)
        _, x, y, z, pitch, yaw, roll = self.row
        turn = MIRROR @ Rotation.from_euler("YXZ", [yaw, pitch, roll], degrees=True).as_matrix() @ MIRROR
        matrix = openvr.HmdMatrix34_t(*map(tuple, np.column_stack([turn, [x, y, -z]])))
        poses[0].mDeviceToAbsoluteTracking, poses[0].bPoseIsValid = matrix, self.tracking
        poses[0].eTrackingResult = openvr.TrackingResult_Running_OK

    def getTrackedDeviceActivityLevel(self, device):
        return self.level

    def pollNextEvent(self, event):
        event.eventType = self.events.pop(0) if self.events else 0
        return bool(event.eventType)

    def acknowledgeQuit_Exiting(self):
        self.running = False

    def createOverlay(self, key, name):
        self.pictures.append(None)
        return len(self.pictures) - 1

    def setOverlayRaw(self, handle, buffer, width, height, depth):
        self.pictures[handle] = np.frombuffer(buffer, np.uint8).reshape(height, width, depth)
        self.uploads += 1

    def setOverlayWidthInMeters(self, handle, metres):
        assert 0.5 < metres < 1.2

    def setOverlayTransformTrackedDeviceRelative(self, handle, device, matrix):
        self.places[handle] = device, matrix.m[2][3]

    def showOverlay(self, handle):
        self.visible.add(handle)

    def hideOverlay(self, handle):
        self.visible.remove(handle)

    def shows(self, text):
        return [self.pictures[handle].tobytes() for handle in self.visible] == [steamvr._picture(text)[0]]


@pytest.fixture
def runtime(monkeypatch):
    fake = Runtime()
    for name, value in [("init", fake.init), ("shutdown", fake.shutdown), ("VROverlay", lambda: fake)]:
        monkeypatch.setattr(openvr, name, value)
    monkeypatch.setattr(steamvr, "ticks", fake.ticks)
    monkeypatch.setattr(steamvr, "perf_counter", lambda: fake.now)
    return fake


def take(updates, number):
    return list(islice(updates, number))


def test_the_stand_in_has_the_real_librarys_calls():
    calls = {name: call for name, call in vars(Runtime).items() if name != name.lower()}
    assert len(calls) == 10
    for name, call in calls.items():
        real = getattr(openvr.IVRSystem, name, None) or getattr(openvr.IVROverlay, name)
        assert real.__code__.co_argcount == call.__code__.co_argcount, name


def test_poses_arrive_in_unitys_axes(runtime):
    runtime.row = [0, 0.3, 1.6, 2.0, 20, 250, 350]
    worn, batch = take(SteamVR().updates(runtime), 2)
    assert (worn, batch.signal) == (Worn(True), "head")
    assert batch.rows[:, 0] == pytest.approx(np.arange(1, 7) / 60)
    assert batch.rows[0, 1:] == pytest.approx(runtime.row[1:], abs=1e-4)
    facing_right = [[0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, -2]]  # its -z axis points along +x
    assert steamvr.head_row(0, facing_right) == pytest.approx([0, 0, 0, 2, 0, 90, 0])


def test_presence_is_told_when_it_changes_and_lost_tracking_is_a_fault(runtime):
    updates, told = SteamVR().updates(runtime), []
    for runtime.level in (1, 2, 1, 2, 0, 3, 2, 1, -1):
        told += [update.on for update in take(updates, 3) if isinstance(update, Worn)]
    assert told == [True, False, True, None]
    runtime.tracking = False
    assert next(updates) == Fault("SteamVR is not tracking the headset")


def test_it_waits_for_steamvr_without_starting_it_and_lets_it_quit(runtime):
    runtime.running = False
    updates = SteamVR().updates(runtime)
    assert all("SteamVR is not running" in fault.reason for fault in take(updates, 3))
    runtime.running = True
    assert isinstance(take(updates, 2)[1], Batch)

    runtime.events = [openvr.VREvent_TrackedDeviceActivated, openvr.VREvent_Quit]
    assert take(updates, 2) == [Worn(None), Fault(steamvr.CLOSED)]
    assert (runtime.running, runtime.connected) == (False, False)
    assert "not running" in take(updates, 2)[1].reason
    runtime.running = True
    assert next(updates) == Worn(True)
    runtime.set()
    assert len(list(updates)) == 1
    assert (runtime.connected, runtime.launches) == (False, 0)


def test_the_real_library_without_steamvr_gives_a_clear_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("VR_PATHREG_OVERRIDE", str(tmp_path / "none.vrpath"))  # hides a SteamVR that is installed
    with pytest.raises(InputError, match="SteamVR is not running"):
        next(SteamVR().stream(Event()))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "openvr", None)
    with pytest.raises(InputError, match=r"\[steamvr\]"):
        SteamVR()


def test_news_shows_for_a_while_and_each_picture_is_uploaded_once(runtime):
    source = SteamVR()
    updates = source.updates(runtime)

    def after(batches, *feedback):
        source.feedback = Feedback(*feedback)
        take(updates, batches)
        return runtime

    assert not after(5, "idle").visible
    assert after(2, "calibrating", 0.6).shows("Sealegs is calibrating while you play: 50%")
    assert after(2, "monitoring").shows(steamvr.READY)
    assert not after(65, "monitoring").visible
    for _ in range(2):
        assert not after(2, "paused").visible
        assert not after(2, "monitoring").visible
        assert after(2, "monitoring", None, True).shows(steamvr.ALERT)
        assert not after(2, "monitoring").visible
    assert runtime.uploads == 3
    assert set(runtime.places.values()) == {(openvr.k_unTrackedDeviceIndex_Hmd, -1.5)}
    assert all((picture == 255).all(axis=2).sum() > 500 for picture in runtime.pictures)  # white letters


def test_a_refused_overlay_does_not_stop_the_samples(runtime, caplog):
    def refuse(key, name):
        raise openvr.error_code.OverlayError_KeyInUse(17)

    runtime.createOverlay = refuse
    source = SteamVR()
    source.feedback = Feedback("calibrating", 0.0)
    assert all(isinstance(update, Batch) for update in take(source.updates(runtime), 20)[1:])
    assert caplog.text.count("KeyInUse") == 1


def test_a_wearer_is_calibrated_and_alerted_through_a_station(runtime):
    rig, source = Rig("head"), SteamVR()
    track = np.unwrap(head(100), period=360, axis=0)
    track[1600:, [1, 3]] *= 4
    read_pose = runtime.getDeviceToAbsoluteTrackingPose

    def follow(*arguments):
        runtime.row = [np.interp(runtime.now, track[:, 0], column) for column in track.T]
        read_pose(*arguments)

    runtime.getDeviceToAbsoluteTrackingPose = follow
    for update in source.updates(runtime):
        rig.now = runtime.now
        if isinstance(update, Batch):
            rig.move(STILL)
            rig.send("head", update.rows)
        else:
            rig.headset(update.on)
        status = rig.status
        source.feedback = Feedback(status.state, status.progress, status.alerting, status.comfort.speed)
        if runtime.now > 100 or (rig.alerts and runtime.shows(steamvr.ALERT)):
            break
    assert 40 < runtime.now < 100
