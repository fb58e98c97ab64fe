"""Inventory control with lost sales and a lead time (Zipkin 2008)."""

import math
from collections.abc import Sequence

import numpy as np

from games.building.from_rules import UNLIMITED
from games.model.game import Game
from games.storage import validation

type Pipeline = tuple[int, ...]


def lost_sales(
    lead_time: int = 2,
    *,
    capacity: int = 30,
    largest_order: int = 12,
    mean_demand: float = 5.0,
    penalty: float = 4.0,
    holding_cost: float = 1.0,
    discount: float = 0.99,
) -> Game:
    """A state is the stock, followed by the orders under way. An order takes `lead_time` periods.

    Demand is Poisson. Each unit of it that finds no stock costs `penalty`, and each unit left over
    `holding_cost`. The stock and all orders together cannot exceed `capacity`.

    >>> lost_sales(capacity=8).legal_actions((4, 2))
    [[0, 1, 2]]
    """
    from scipy.special import gammainc, gammaln, xlogy

    lead_time = validation.whole_number("lead_time", lead_time, least=1)
    capacity = validation.whole_number("capacity", capacity, least=1)
    largest = min(validation.whole_number("largest_order", largest_order, least=1), capacity)
    mean = validation.positive("mean_demand", mean_demand)
    penalty = validation.not_negative("penalty", penalty)
    holding_cost = validation.not_negative("holding_cost", holding_cost)
    validation.catalog_size("this inventory", _most_outcomes(lead_time, capacity, largest))

    units = np.arange(capacity + 1)
    exactly = np.exp(xlogy(units, mean) - mean - gammaln(units + 1)).tolist()
    at_least = [1.0, *gammainc(units[1:], mean).tolist()]

    def outcomes(state: Pipeline, order: Sequence[int]) -> list[tuple[float, Pipeline, float]]:
        stock, arriving, *later = *state, *order
        found = [
            (exactly[stock - left], (left + arriving, *later), -holding_cost * left)
            for left in range(1, stock + 1)
        ]
        if at_least[stock]:
            # The mean demand that is lost, given that the stock sells out.
            lost = mean - stock + stock * exactly[stock] / at_least[stock]
            found.append((at_least[stock], (arriving, *later), -penalty * lost))
        return found

    return Game.from_rules(
        (0,) * lead_time,
        lambda state: [range(min(largest, capacity - sum(state)) + 1)],
        outcomes,
        discount=discount,
        name="lost_sales",
        **UNLIMITED,
    )


def _most_outcomes(lead_time: int, capacity: int, largest: int) -> int:
    """An outcome splits the capacity into units sold, units left, each order, and room to spare."""
    orders = min(lead_time, 64)  # which is far past the limit already
    with_small_orders = (largest + 1) ** orders * math.comb(capacity + 2, 2)
    return max(min(with_small_orders, math.comb(capacity + orders + 2, orders + 2)), lead_time**2)
