"""The behavioural function: how often an eye names a letter of each size."""

from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit, ndtr

from companion._core.checks import (
    Floats,
    as_count,
    as_floats,
    as_single,
    require,
    require_broadcast,
)
from companion.acuity._arguments import as_widths

# The curve depends only on (size - threshold) / range, and is flat beyond 8 either way.
TABLE_REACH, TABLE_STEPS = 8, 1024


def d_prime(size: ArrayLike, threshold: ArrayLike, range_: ArrayLike) -> Floats:
    """How far a letter stands out from the eye's noise, in standard deviations, from 0 to 6.

    It is 2 at the ``threshold``, and climbs from 1 to 4 over a span of sizes ``range_`` wide.
    All three arguments are in logMAR, and broadcast. The paper defines threshold and range in
    this way but does not print its curve, so the curve is our reconstruction.

    >>> print(d_prime(0.1, threshold=0.1, range_=0.3).round(6))
    2.0
    """
    return _d_prime(*_checked(size, threshold, range_), np)


def probability_correct(
    size: ArrayLike, threshold: ArrayLike, range_: ArrayLike, alternatives: int = 10
) -> Floats:
    """The chance of naming one letter correctly. Arguments are as for :func:`d_prime`.

    ``alternatives`` is the number of possible answers: 10 for Sloan letters, 4 for a tumbling E.

    >>> probability_correct([-0.1, 0.0, 0.2], threshold=0.1, range_=0.3).round(3).tolist()
    [0.25, 0.404, 0.922]
    """
    return expit(log_odds_correct(*_checked(size, threshold, range_), alternatives=alternatives))


def log_odds_correct(
    size: Any, threshold: Any, range_: Any, *, alternatives: int = 10, math: ModuleType = np
) -> Any:
    """The log odds of :func:`probability_correct`, in a form that PyMC can differentiate.

    Inside a model, pass ``math=pm.math`` and give the result to ``pm.Binomial`` as ``logit_p``.
    Since the arguments may be symbolic, their values are not checked.
    """
    highest, *others = _log_odds_polynomial(as_count(alternatives, "alternatives", minimum=2))
    signal = _d_prime(size, threshold, range_, math)
    log_odds = highest
    for coefficient in others:
        log_odds = log_odds * signal + coefficient
    return log_odds


def ranges_above_threshold(performance: float, alternatives: int) -> float:
    """How far above the threshold, in ranges, this share of letters is read correctly."""

    def surplus(size: float) -> float:
        return float(probability_correct(size, 0, 1, alternatives)) - share

    share = as_single(performance, "performance")
    expected = f"a share above guessing, which is {1 / alternatives:.3g}, and at most 0.999"
    require(
        surplus(-TABLE_REACH) < -1e-4 and surplus(TABLE_REACH) > 0 and share <= 0.999,
        performance,
        "performance",
        expected,
    )
    return brentq(surplus, -TABLE_REACH, TABLE_REACH)


@cache
def log_chance_table(alternatives: int) -> Floats:
    """The log probability of a right letter and of a wrong one, as two rows, for the samplers.

    Each entry is for the middle of a step, starting ``TABLE_REACH`` ranges below threshold.
    """
    position = (np.arange(2 * TABLE_REACH * TABLE_STEPS) + 0.5) / TABLE_STEPS - TABLE_REACH
    log_odds = log_odds_correct(position, 0, 1, alternatives=alternatives)
    return log_expit([log_odds, -log_odds])


def _checked(
    size: ArrayLike, threshold: ArrayLike, range_: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    size, threshold = as_floats(size, "size"), as_floats(threshold, "threshold")
    range_ = as_widths(range_, "range_")
    require_broadcast(size=size, threshold=threshold, range_=range_)
    return size, threshold, range_


def _d_prime(size: Any, threshold: Any, range_: Any, math: ModuleType) -> Any:
    # 6 sqrt(u / (8 + u)) with u = 28 ** ((size - threshold) / range), arranged not to overflow.
    log_u = np.log(28) * (size - threshold) / range_
    # Under PyMC 5, this form's gradient takes half the time of one with logaddexp.
    return 6 / math.sqrt(1 + 8 * math.exp(math.minimum(-log_u, 200.0)))


@cache
def _log_odds_polynomial(alternatives: int) -> tuple[float, ...]:
    """Coefficients in d', highest power first, that give the probability to within 1e-6."""
    noise, weights = hermegauss(150)

    def log_odds(signal: Floats) -> Floats:
        # The answer is right when the true letter's signal beats the noise of all its rivals.
        beats_rivals = ndtr(signal[:, None] + noise) ** (alternatives - 1)
        return logit(beats_rivals @ weights / weights.sum())

    fitted = Chebyshev.interpolate(log_odds, 12, domain=[0, 6]).convert(kind=Polynomial)
    return tuple(fitted.coef[::-1].tolist())
