"""A board on a pseudo-terminal."""

import os

import pytest


class FakeBoard:
    """Its port is a link, which stays the same across unplugging as a real port's name does."""

    def __init__(self, folder):
        if not hasattr(os, "openpty"):
            pytest.skip("needs a pseudo-terminal")
        self.port = folder / "board"
        self.plug()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.port.is_symlink():
            self.unplug()

    def plug(self):
        import tty

        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self.port.symlink_to(os.ttyname(self._ends[1]))

    def unplug(self):
        self.port.unlink()
        for end in self._ends:
            os.close(end)

    def write(self, data):
        while data:
            data = data[os.write(self._ends[0], data) :]
