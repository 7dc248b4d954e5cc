"""Settings shared by the tests and the doctests."""

import gc

import matplotlib.pyplot as plt
import pytest
from hypothesis import settings

# By default Python looks for garbage so often, among so many modules, that it slows the tests.
gc.set_threshold(50_000)
plt.switch_backend("agg")
settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
