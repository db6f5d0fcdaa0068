"""A station on a fake clock, with fits run in this process."""

import json

import numpy as np

from sealegs.detector.fitting import fit
from sealegs.drivers.source import Batch, Worn
from sealegs.server.settings import Settings
from sealegs.server.station.station import Station

from .signals import head, sway


class Rig:
    """Also stands in for the station's fitter and recorder, and for one client's outbox."""

    def __init__(self, signal="board", recorder=None, **settings):
        self.now, self.signal, self.messages, self.jobs, self.seed = 0.0, signal, [], [], 0
        self.hold_fits = False
        settings = Settings(**{"calibration_s": 20.0} | settings)
        self.station = Station("default", [], settings, fitter=self, recorder=recorder or self, clock=lambda: self.now)
        self.station.clients.add(self)

    error = None

    def follow(self, journal):
        pass

    def susceptibility(self, name):
        pass

    def warm(self, model):
        pass

    def submit(self, job):
        self.jobs.append(job)

    def finish_fits(self):
        while self.jobs:
            if not (job := self.jobs.pop()).cancelled:
                job.done(fit(job.windows, job.signal))

    def put(self, text, sheddable=False):
        self.messages.append(json.loads(text))

    @property
    def status(self):
        return self.station.status()

    @property
    def alerts(self):
        return [message["active"] for message in self.messages if message["type"] == "alert"]

    def headset(self, on):
        self.station.handle(Worn(on), self)

    def feed(self, rows, motion=None, size=20):
        """Deliver rows in real time, `size` at once."""
        for part in np.array_split(rows, max(1, len(rows) // size)):
            self.now += len(part) / 40
            if motion is not None:
                moves = np.tile([0.0, *motion], (5, 1))
                moves[:, 0] = self.now - np.arange(5)[::-1] / 10
                self.station.handle(Batch("motion", moves), self)
            self.station.handle(Batch(self.signal, part), self)
            self.station.tick()
            if not self.hold_fits:
                self.finish_fits()
        return self.status

    def stand(self, seconds, motion=None, **how):
        self.seed += 1
        rows = (sway if self.signal == "board" else head)(seconds, start=self.now, seed=self.seed, **how)
        return self.feed(rows, motion)

    def wait(self, seconds):
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            self.station.tick()
        return self.status

    def monitored(self):
        self.headset(True)
        assert self.stand(25).state == "monitoring"
        return self
