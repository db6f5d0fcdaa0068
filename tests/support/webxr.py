"""WebXR without a headset."""

import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from . import ROOT

IWER = ROOT / "tests/node_modules/iwer/build/iwer.min.js"
# Each frame takes the next row's pose and time, so the replay is the same however slowly the machine draws.
REPLAY = """
window.headset = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
headset.installRuntime({ forceInstall: true });
const request = XRSession.prototype.requestAnimationFrame;
let frames = 0;
XRSession.prototype.requestAnimationFrame = function (draw) {
  return request.call(this, (_, frame) => {
    const [, x, y, z, ...turn] = rows[frames % rows.length];
    headset.position.set(x, y, z);
    headset.quaternion.set(...turn);
    draw(1000 * rows[1][0] * frames++, frame);
  });
};
"""


def as_webxr(rows):
    """Unity's head rows as WebXR gives them. It mirrors rotation matrices, to share no formula with the product."""
    mirror = np.diag([1, 1, -1])
    turns = Rotation.from_euler("YXZ", rows[:, [5, 4, 6]], degrees=True).as_matrix()
    return np.column_stack([rows[:, 0], rows[:, 1:4] @ mirror, Rotation.from_matrix(mirror @ turns @ mirror).as_quat()])


def tls_url(server):
    """The HTTPS address that a server which was given `--tls` prints after its banner."""
    return re.search(r"https://\S+\d", server.process.stdout.readline())[0]


def wear(page, rows):
    """Give a page an emulated Quest, `headset`, whose head replays Unity's rows at 20 a second."""
    if not IWER.exists():
        pytest.skip("needs `npm install --prefix tests`")
    times = np.arange(0, rows[-1, 0] - rows[0, 0], 0.05)
    frames = as_webxr(rows[np.searchsorted(rows[:, 0], rows[0, 0] + times)])
    frames[:, 0] = times
    page.add_init_script(f"{IWER.read_text('utf-8')}\n;{{ const rows = {json.dumps(frames.tolist())}; {REPLAY} }}")
