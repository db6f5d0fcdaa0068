"""A board on a serial port."""

import errno
from collections.abc import Iterator
from threading import Event

import serial

from sealegs.detector.types import InputError

from .lines import LineParser
from .source import Fault, Source, Update

BAUD = 115200
UNREADABLE_BYTES = 1024


class SerialBoard(Source):
    """Reads the port in blocks, and holds it exclusively."""

    signal = "board"

    def __init__(self, port: str) -> None:
        self.name = f"serial:{port}"
        self._port = port

    def stream(self, stop: Event) -> Iterator[Update]:
        parser = LineParser()
        with self._open() as port:
            while not stop.is_set():
                try:
                    data = port.read(1)
                    data += port.read(port.in_waiting)
                except OSError:
                    raise InputError(f"{self._port} was unplugged: waiting for it to come back") from None
                yield parser.feed(data)
                if data and parser.unread > UNREADABLE_BYTES:
                    yield Fault(f"{self._port} sends no readable line: is its baud rate {BAUD}, and its format right?")
                if parser.unread > UNREADABLE_BYTES or (len(data) < 1024 and parser.step_s < 0.008):
                    stop.wait(0.01)  # a fast board would otherwise wake us for every line

    def _open(self) -> serial.Serial:
        try:
            return serial.Serial(self._port, BAUD, timeout=0.2, exclusive=True)
        except serial.SerialException as error:
            # On Windows pyserial sets no errno, and a port in use shows as a PermissionError in the text.
            if error.errno in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
                raise InputError(f"{self._port} is in use: close the other program, such as a serial monitor") from None
            if error.errno == errno.EACCES:
                raise InputError(f"No permission to open {self._port}: join its group, often dialout") from None
            raise InputError(f"Cannot open {self._port}: is the board plugged in?") from None
