"""The pricing duopoly of Calvano, Calzolari, Denicolò and Pastorello (2020)."""

import itertools
from dataclasses import dataclass

import numpy as np

from games.model.game import Game
from games.precision import TOLERANCE
from games.storage import validation
from games.storage.flat import Floats, Outcomes, full_layout
from games.storage.space import Space


@dataclass(frozen=True)
class Market:
    """Logit demand for two like goods, beside an outside good of quality 0."""

    quality: float = 2.0
    cost: float = 1.0
    differentiation: float = 0.25

    def share(self, own: float | Floats, rival: float | Floats) -> Floats:
        own, rival = ((self.quality - price) / self.differentiation for price in (own, rival))
        return np.exp(own - np.logaddexp(0, np.logaddexp(own, rival)))

    def profit(self, own: float | Floats, rival: float | Floats) -> Floats:
        return (own - self.cost) * self.share(own, rival)

    def nash_price(self) -> float:
        return self._price(firms=1)

    def monopoly_price(self) -> float:
        return self._price(firms=2)

    def _price(self, firms: int) -> float:
        """The common price from which an owner of this many firms would not move."""
        from scipy.optimize import brentq

        def slope(price: float) -> float:
            unserved = 1 - firms * float(self.share(price, price))
            return self.differentiation - (price - self.cost) * unserved

        return brentq(slope, self.cost, max(self.cost, self.quality) + 4 * self.differentiation)


def pricing_duopoly(
    prices: int = 15,
    *,
    quality: float = 2.0,
    cost: float = 1.0,
    differentiation: float = 0.25,
    discount: float = 0.95,
) -> Game:
    """Two firms set prices at once, and the last pair is the state. Play starts from any pair.

    The prices run evenly from the Nash to the monopoly price, and a tenth of that span beyond each.
    Their labels are rounded.

    >>> pricing_duopoly(3).actions[0]
    (1.4277, 1.699, 1.9702)
    """
    n = validation.whole_number("prices", prices, least=2)
    validation.catalog_size(f"a duopoly with {n} prices", n**4)
    market = Market(
        validation.not_negative("quality", quality),
        validation.not_negative("cost", cost),
        validation.positive("differentiation", differentiation),
    )
    low, high = market.nash_price(), market.monopoly_price()
    if not high - low > TOLERANCE * high:
        raise ValueError(f"in {market} hardly anyone buys, so a monopoly would ask the Nash price")
    grid = low + (high - low) * np.linspace(-0.1, 1.1, n)
    labels = tuple(grid.round(max(4, 2 - int(np.log10(grid[1] - grid[0])))).tolist())
    profits = market.profit(grid[:, None], grid)
    outcomes = Outcomes(
        start=np.arange(n**4 + 1),
        probability=np.ones(n**4),
        next_state=np.tile(np.arange(n**2), n**2),
        rewards=np.tile(np.column_stack([profits.ravel(), profits.T.ravel()]), (n**2, 1)),
    )
    states = tuple(itertools.product(labels, labels))
    space = Space(states, (labels,) * 2, full_layout(n**2, [n, n]))
    return Game(space, outcomes, np.full(n**2, 1 / n**2), discount, "pricing_duopoly")
