"""Fitting an autoencoder to one wearer. Importing this loads PyTorch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.optim.adam import adam

from .baseline import Baseline, Profile, Weights
from .calibration import choose_cutoff_hz, gather
from .training.network import NETWORKS
from .types import CALIBRATION_S, HOP, SPAN, WINDOW, Array, Model, SwaySignal, as_rows
from .windows import HEAD_CUTOFF_HZ, Windows

ADAPT_STEPS = 10
PAPER_EPOCHS = 1000
# Still moments of the head are few and vary between visits, so the population is an equal witness.
HEAD_SHRINKAGE = 0.5

Progress = Callable[[float], object]


def calibrate(
    rows: ArrayLike,
    *,
    signal: SwaySignal = "board",
    model: Model = "compact",
    duration_s: float = CALIBRATION_S,
    progress: Progress | None = None,
) -> Baseline:
    """Fit a baseline to the first usable `duration_s` of a recording of someone who feels well.

    Args:
        rows: `time_s, lr_mm, fb_mm[, weight_kg]` for a board, or the head's columns, at any rate.
        progress: Called with the share of the fit that is done.

    Raises:
        InputError: The recording is too short, flat or restless.
    """
    return fit(gather(as_rows(signal, rows), signal, duration_s), signal, model, progress=progress)


def fit(
    windows: Windows,
    signal: SwaySignal,
    model: Model = "compact",
    *,
    population: Baseline | None = None,
    progress: Progress | None = None,
    curve: list[float] | None = None,
) -> Baseline:
    """Fit on the first 80% of usable windows, and test on the rest. Each epoch's loss is added to `curve`."""
    curve = [] if curve is None else curve
    population = population or Baseline.population(signal)
    profile = describe(windows, replace(population.profile, model=model))
    inputs = torch.from_numpy(profile.inputs(windows.sway_mm))
    split = round(0.8 * len(inputs))
    with reproducible():
        network = NETWORKS[model]()
        if model == "compact":
            network.load_state_dict({name: torch.tensor(array) for name, array in population.weights.items()})
            pieces, steps = inputs[: split - SPAN // HOP + 1 : 4], ADAPT_STEPS
        else:
            pieces, steps = inputs[: split - WINDOW // HOP + 1 : WINDOW // HOP], PAPER_EPOCHS
        before = log_loss(network, profile, windows)
        for step, loss in enumerate(train(network, lambda: pieces, [1e-3] * steps, robust=model == "compact")):
            curve.append(loss)
            if progress:
                progress((step + 1) / steps)
        after = log_loss(network, profile, windows[split:])
    # The unadapted network has seen none of this wearer, so every window counts towards its level;
    # the held-out part then shows how much adapting really gained.
    level = before.mean(axis=0)
    if signal == "head" and model == "compact":
        level += HEAD_SHRINKAGE * (np.array(population.profile.usual) - level)
    usual = level + (after - before[split:]).mean(axis=0)
    return Baseline(
        replace(profile, usual=tuple(usual.tolist()), final_loss=float(np.mean(curve[-5:]))), weights_of(network)
    )


def describe(windows: Windows, start: Profile) -> Profile:
    """Return `start` with this wearer's filter, scale and body."""
    cutoff_hz = choose_cutoff_hz(windows.sway_mm) if start.signal == "board" else HEAD_CUTOFF_HZ
    profile = replace(start, cutoff_hz=cutoff_hz, scale=(1.0, 1.0))
    series = profile.inputs(windows.sway_mm)
    if start.model == "compact":
        scale = np.exp(np.log((series**2).mean(axis=1, dtype=np.float64) + 1e-9).mean(axis=0) / 2)
    else:
        scale = np.abs(series).max(axis=(0, 1)) + 1e-6
    body = float(np.median(windows.body))
    return replace(profile, scale=tuple(scale.tolist()), body=None if np.isnan(body) else body)


def train(network: nn.Module, batch: Callable[[], Tensor], rates: list[float], *, robust: bool) -> Iterator[float]:
    """Take one Adam step at each learning rate, yielding its loss. `robust` keeps bursts from dominating."""
    parameters: list[Tensor] = list(network.parameters())
    means, squares = ([torch.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    counts = [torch.tensor(0.0) for _ in parameters]
    for rate in rates:
        network.train()
        windows = batch()
        errors = ((network(windows) - windows) ** 2).mean(dim=(1, 2))
        gradients = list(torch.autograd.grad((errors + 0.02).log().mean() if robust else errors.mean(), parameters))
        with torch.no_grad():
            # The functional form, because building torch.optim.Adam imports the compiler, which takes 1 s.
            adam(
                parameters, gradients, means, squares, [], counts,
                amsgrad=False, beta1=0.9, beta2=0.999, lr=rate, weight_decay=0.0, eps=1e-8, maximize=False,
            )  # fmt: skip
        yield errors.mean().item()


def log_loss(network: nn.Module, profile: Profile, windows: Windows) -> Array:
    """The log loss of a network that is still in PyTorch."""
    inputs = profile.inputs(windows.sway_mm)
    with torch.no_grad():
        return profile.losses(inputs, network.eval()(torch.from_numpy(inputs)).numpy(), windows.fidget)[1]


def weights_of(network: nn.Module) -> Weights:
    """The network's weights as NumPy arrays."""
    return {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}


@contextmanager
def reproducible() -> Iterator[None]:
    """Seed PyTorch and use one thread, which is fastest at this size; then restore the caller's state."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)
