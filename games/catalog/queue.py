"""A queue whose server chooses its speed (Crabill 1972), made discrete by uniformisation."""

from collections.abc import Sequence

from games.building.from_rules import UNLIMITED
from games.model.game import Game
from games.storage import validation


def queue(
    capacity: int = 49,
    *,
    arrival_rate: float = 0.9,
    service_rates: Sequence[float] = (0.5, 1.0, 1.5, 2.0),
    service_costs: Sequence[float] = (0, 2, 6, 14),
    holding_cost: float = 1.0,
    discount: float = 0.99,
) -> Game:
    """The state is the number of customers, from 0, and the action the rate at which one is served.

    A step is a tick of a clock that runs at the arrival rate plus the highest service rate. It costs
    `holding_cost` for each customer, and the chosen rate's entry in `service_costs`, so the long-run
    average is the cost per unit of time. Whoever arrives at a full queue is turned away.

    >>> queue(5)
    Game('queue', players=1, states=6, actions=(4,), discount=0.99)
    """
    capacity = validation.whole_number("capacity", capacity, least=1)
    arrival_rate = validation.positive("arrival_rate", arrival_rate)
    holding_cost = validation.not_negative("holding_cost", holding_cost)
    rates, costs = (
        [
            validation.not_negative(f"each of {name}", one)
            for one in validation.numbers(name, given).flat
        ]
        for name, given in (("service_rates", service_rates), ("service_costs", service_costs))
    )
    if not 0 < len(set(rates)) == len(rates) == len(costs):
        raise ValueError(
            "service_rates must be different rates, with one of service_costs for each"
        )
    validation.catalog_size("this queue", 3 * (capacity + 1) * len(rates))
    cost_of, clock = dict(zip(rates, costs)), arrival_rate + max(rates)

    def outcomes(length: int, chosen: Sequence[float]) -> list[tuple[float, int, float]]:
        (rate,) = chosen
        reward = 0 - holding_cost * length - cost_of[rate]
        return [
            (arrival_rate / clock, min(length + 1, capacity), reward),
            (rate / clock, max(length - 1, 0), reward),
            ((max(rates) - rate) / clock, length, reward),
        ]

    return Game.from_rules(
        0, lambda _: [rates], outcomes, discount=discount, name="queue", **UNLIMITED
    )
