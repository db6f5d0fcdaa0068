"""Simulated wearers on a course that takes 600 s at full speed, under each way of setting the speed.

python benchmarks/closed_loop.py DATA [--tuning]

The wearer: rating' = (ceiling × speed^law − rating) / recovery. Each ceiling comes from one real ride: the one that
reaches that ride's final rating after 210 s at full speed. They report once a minute, with noise of SD 1, rounded.
The course's motion is that ride's, repeated and scaled by speed. No sway is simulated.
"""

import argparse
import math
from pathlib import Path

import numpy as np

from sealegs.assessment.corpus import rated_rides
from sealegs.detector import Controller, Estimator
from sealegs.detector.training.estimate_fitting import fit_constants

COURSE_S, STEP_S, SICK = 600.0, 2.0, 10.0


def ride_course(ride, seed, constants, policy, recovery_s, law):
    """Seconds to finish, and seconds at a rating of 10 or more. `policy` is a mode, or a constant speed."""
    random, estimator = np.random.default_rng(seed), Estimator(constants)
    ceiling = np.nanmean(ride[-60:, 7]) / (1 - math.exp(-210 / recovery_s))
    controller = Controller(mode=policy) if isinstance(policy, str) else None
    t_s = done_s = rating = sick_s = 0.0
    while done_s < COURSE_S:
        speed = controller.comfort.speed if controller else policy
        t_s, done_s = t_s + STEP_S, done_s + STEP_S * speed
        rating = min(20, rating + (ceiling * speed**law - rating) * (1 - math.exp(-STEP_S / recovery_s)))
        sick_s += STEP_S * (rating >= SICK)
        if policy == "on_off":  # given the true rating, which no sensor could better
            controller.step(STEP_S, None, alert=rating >= SICK)
        elif controller:
            moves = ride.take(range(int(2 * done_s) - 4, int(2 * done_s)), axis=0, mode="wrap")[:, :7] * speed
            moves[:, 0] = t_s + np.array([-1.5, -1, -0.5, 0])
            fms = estimator.move(moves)[-1, 0]
            if t_s % 60 == 0:
                fms = float(np.clip(round(rating + random.normal()), 0, 20))
                estimator.report(fms)
                controller.report(fms)
            controller.step(STEP_S, None, fms=fms)
    return t_s - (done_s - COURSE_S) / speed, sick_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the people kept for tuning, not those reported on")
    options = parser.parse_args()
    people = rated_rides(options.data)
    constants = fit_constants([ride for person in people[::2] for ride in person])
    rides = [ride for person in people[1 - options.tuning :: 2] for ride in person]
    wearers = list(enumerate(rides * math.ceil(200 / len(rides))))
    print(f"{len(wearers)} simulated wearers. Mean seconds at a rating of 10 or more (and to finish):\n")
    print(
        "| Recovery, s | Dose law | No control | On/off | Constant speed | Sealegs | Ratio | Speed kept by the well |"
    )
    print("|---" * 8 + "|")
    for recovery_s, law in ((120, 1), (60, 1), (300, 1), (120, 0.5), (120, 2)):

        def run(policy, recovery_s=recovery_s, law=law):
            return np.array([ride_course(ride, seed, constants, policy, recovery_s, law) for seed, ride in wearers])

        free, ours = run(1.0), run("adapt")
        constant = run(COURSE_S / ours[:, 0].mean())
        cells = [f"{each[:, 1].mean():.0f} ({each[:, 0].mean():.0f})" for each in (free, run("on_off"), constant, ours)]
        ratio, kept = ours[:, 1].sum() / constant[:, 1].sum(), (COURSE_S / ours[free[:, 1] == 0, 0]).mean()
        print(f"| {recovery_s} | speed^{law} | {' | '.join(cells)} | {ratio:.2f} | {kept:.1%} |", flush=True)


if __name__ == "__main__":
    main()
