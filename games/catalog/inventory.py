"""Inventory control with lost sales, as in section 3.2 of Puterman (1994)."""

import math
from collections.abc import Mapping, Sequence

from games.building.from_rules import UNLIMITED
from games.model.game import Dynamics, Game
from games.storage import validation
from games.storage.flat import offsets

# Binomial, with a mean of 3.
DEMAND = tuple(math.comb(6, units) / 64 for units in range(7))


def inventory(
    capacity: int = 10,
    *,
    demand: Sequence[float] | Mapping[int, float] = DEMAND,
    price: float = 8.0,
    unit_cost: float = 2.0,
    order_cost: float = 4.0,
    holding_cost: float = 1.0,
    discount: float = 0.9,
) -> Game:
    """The state is the stock, from 0. An order arrives at once, and then the period's demand.

    `demand[units]` is a probability, the same in every state. An order costs `order_cost` and
    `unit_cost` a unit, each unit in stock after it `holding_cost`, and each one sold earns `price`.
    Demand beyond the stock is lost. A learner sees the units demanded as the disturbance.

    >>> inventory(3).legal_actions(1)
    [[0, 1, 2]]
    """
    capacity = validation.whole_number("capacity", capacity, least=1)
    if not isinstance(demand, Mapping):
        demand = dict(enumerate(validation.numbers("demand", demand).ravel().tolist()))
    chances = validation.numbers("demand", list(demand.values()))
    validation.distributions(chances, offsets([len(chances)]), lambda _: "demand")
    most = max((validation.whole_number("each demand", units) for units in demand), default=0)
    validation.catalog_size("this inventory", (capacity + 2) ** 2 * (most + 1) // 2)
    validation.not_negative("price", price)
    validation.not_negative("unit_cost", unit_cost)
    validation.not_negative("order_cost", order_cost)
    validation.not_negative("holding_cost", holding_cost)

    def cost(stock: int, order: int, units: int) -> float:
        ordering = order_cost + unit_cost * order if order else 0
        return ordering + holding_cost * (stock + order) - price * min(stock + order, units)

    problem = Dynamics.from_costs(
        start=dict.fromkeys(range(capacity + 1), 0) | {0: 1},
        actions=lambda stock: range(capacity - stock + 1),
        cost=cost,
        evolve=lambda stock, order, units: max(stock + order - units, 0),
        disturbances=range(most + 1),
        discount=discount,
        shared_law=lambda stock: "demand",
        name="inventory",
        **UNLIMITED,
    )
    return problem.with_law(demand)
