"""Repair of a source's time stamps, so that later stages see only sound rows in rising order."""

import numpy as np

from .types import Array, Signal

JUMP_S = 1.5  # above the step of the slowest signal, 1 Hz
SHORTEST_STEP_S = 4e-5  # 25 kHz, which bounds the rows in a window
LARGEST_TIME_S = 1e11
LARGEST_VALUE = 1e7


class Timeline:
    """Drops garbled rows and keeps time rising when the device's clock starts again.

    A row that jumps in time is held until the next one shows whether the clock moved or the row was garbled.

    Attributes:
        dropped: Rows discarded so far.
        jumps: Confirmed gaps and restarts so far.
    """

    def __init__(self, signal: Signal) -> None:
        self._required = 3 if signal == "board" else None  # a board need not weigh
        self._last: float | None = None
        self._held: Array | None = None
        self._shift_s = 0.0
        self._silence_s = 0.0
        self.dropped = 0
        self.jumps = 0

    def push(self, rows: Array, *, silence_s: float = 0.0) -> Array:
        """Return the sound rows. `silence_s`, the wait before this batch, sizes the gap at a restart."""
        if len(rows) and self._last is not None and self._held is None and self._is_regular(rows, self._last):
            self._last, rows = float(rows[-1, 0]), rows.copy()
            rows[:, 0] += self._shift_s
            return rows
        if len(rows) > 1000:  # so that one flaw does not send a whole file down the slow path
            parts = np.split(rows, [1, len(rows) // 2])
            return np.concatenate([self.push(part, silence_s=silence_s * (part is parts[0])) for part in parts])
        return self._repair(rows, silence_s)

    def _is_regular(self, rows: Array, last: float) -> bool:
        first, *largest = np.abs(rows).max(axis=0).tolist()
        if self._required and not largest[-1] <= LARGEST_VALUE and np.isnan(rows[:, -1]).all():
            largest.pop()
        steps = [rows[0, 0] - last, *(rows[1:, 0] - rows[:-1, 0]).tolist()]
        sound = first < LARGEST_TIME_S and sum(largest) <= LARGEST_VALUE  # NaN fails both
        return bool(sound and min(steps) > SHORTEST_STEP_S and max(steps) <= JUMP_S)

    def _repair(self, rows: Array, silence_s: float) -> Array:
        sound = np.isfinite(rows[:, : self._required]).all(axis=1)
        sound &= (np.abs(rows[:, 0]) < LARGEST_TIME_S) & ~(np.abs(rows[:, 1:]) > LARGEST_VALUE).any(axis=1)
        held = self._held is not None
        offered = len(rows) + held
        rows = rows[sound] if self._held is None else np.vstack([self._held, rows[sound]])
        times, last = rows[:, 0].tolist(), self._last
        kept, repaired, suspect = [], [], None
        for index, time in enumerate(times):
            if last is not None and not SHORTEST_STEP_S < time - last <= JUMP_S:
                if abs(time - last) <= JUMP_S:
                    continue  # repeated, too dense, or slightly out of order
                if suspect is None or not 0 < time - times[suspect] <= JUMP_S:
                    suspect = index
                    if index or not held:
                        self._silence_s = silence_s
                    continue
                if time < last:
                    self._shift_s += last - times[suspect] + max(self._silence_s, JUMP_S)
                self.jumps += 1
                kept.append(suspect)
                repaired.append(times[suspect] + self._shift_s)
            kept.append(index)
            repaired.append(time + self._shift_s)
            last, suspect = time, None
        self._last, self._held = last, None if suspect is None else rows[suspect].copy()
        self.dropped += offered - len(kept) - (suspect is not None)
        rows = rows[kept]
        rows[:, 0] = repaired
        return rows
