import pytest
import torch

from sealegs.assessment.ssq.generator import load_generator
from sealegs.assessment.ssq.simulation import write_study


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Tensors this small gain nothing from threads, and lose much on a busy machine."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def generator():
    return load_generator()


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    """A small simulated study. Tests may add files beside it, and change none."""
    return write_study(tmp_path_factory.mktemp("study"), people=10, videos=4, seconds=12, seed=5)
