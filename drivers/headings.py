"""What a sway file's column headings mean."""

import re

from sealegs.detector.types import InputError

_UNITS = {"sec": "s", "secs": "s", "seconds": "s", "second": "s", "msec": "ms", "µs": "us", "μs": "us", "lbs": "lb"}
_SUFFIX = re.compile(r"(.+?)[\s_/-]+(?:in\s+)?([mcu]?[ms]|sec|seconds|k?g|lbs?|n|nc?m+|in|v)")
_CENTRE = "(cop|cp|c|pos|position|sway|cent(er|re)ofpressure)?"
_ROLES = {
    "time": "(f|mocap|elapsed|abs)?time(stamp)?s?|t|seconds",
    "lr": f"{_CENTRE}(lr|ml|leftright|mediolateral)|(lr|ml)cop",
    "fb": f"{_CENTRE}(fb|ap|frontback|antero?i?o?r?posterior)|(fb|ap)cop",
    "x": f"{_CENTRE}x1?|xcop",
    "y": f"{_CENTRE}y1?|ycop",
    "weight": "(total)?(weight|mass|load)|total",
    "fz": "(f|force)z1?",
    "mx": "(m|moment)x1?",
    "my": "(m|moment)y1?",
    "front_left": "[ft]l|(front|top)left",
    "front_right": "[ft]r|(front|top)right",
    "back_left": "bl|(back|bottom|rear)left",
    "back_right": "br|(back|bottom|rear)right",
}


class Headings:
    """Each column's role and unit, from headings such as `COPx[cm]`, `lr_mm` or `Time (s)`."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._found: dict[str, list[tuple[int, str]]] = {}
        for index, heading in enumerate(names):
            parts = re.fullmatch(r"(.+?)\s*[\[(](.*)[\])]", heading[:100].strip()) or _SUFFIX.fullmatch(
                heading[:100].strip()
            )
            name, unit = (re.sub(r"[\W_]", "", part) for part in (parts.groups() if parts else (heading[:100], "")))
            if role := next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), None):
                self._found.setdefault(role, []).append((index, _UNITS.get(unit, unit)))

    def has(self, role: str) -> bool:
        """Whether a column has this role.

        Raises:
            InputError: Several have.
        """
        if len(found := self._found.get(role, [])) > 1:
            both = " and ".join(self.names[index] for index, _ in found[:2])
            raise InputError(f"{both} could both be {role}: give --columns, with _ for those to skip")
        return bool(found)

    def index(self, role: str) -> int:
        """The column with this role."""
        return self._found[role][0][0]

    def unit(self, role: str) -> str:
        """Its unit in lower case, without punctuation; empty if none is given."""
        return self._found.get(role, [(0, "")])[0][1]
