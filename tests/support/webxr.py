"""WebXR without a headset."""

import re

import numpy as np
from scipy.spatial.transform import Rotation


def as_webxr(rows):
    """Unity's head rows as WebXR gives them. It mirrors rotation matrices, to share no formula with the product."""
    mirror = np.diag([1, 1, -1])
    turns = Rotation.from_euler("YXZ", rows[:, [5, 4, 6]], degrees=True).as_matrix()
    return np.column_stack([rows[:, 0], rows[:, 1:4] @ mirror, Rotation.from_matrix(mirror @ turns @ mirror).as_quat()])


def tls_url(server):
    """The HTTPS address that a server which was given `--tls` prints after its banner."""
    return re.search(r"https://\S+\d", server.process.stdout.readline())[0]
