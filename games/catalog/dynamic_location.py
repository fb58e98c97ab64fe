"""The dynamic location problem, as Sisikoglu, Epelman and Smith adapt it from Rosenthal et al."""

import itertools

from games.model.game import Dynamics, Game

SITES = (1, 2, 3, 4)
MOVING_COST = ((0, 100, 200, 300), (100, 0, 100, 200), (200, 100, 0, 100), (300, 200, 100, 0))
FETCHING_COST = ((0, 999, 999, 999), (200, 0, 100, 100), (200, 100, 0, 100), (200, 100, 100, 0))
NEXT_SITE = ((0, 0.5, 0.5, 0), (0, 0, 0.6, 0.4), (0.1, 0.4, 0.1, 0.4), (0.25, 0.25, 0.25, 0.25))


def dynamic_location(*, discount: float = 0.9) -> Game:
    """A workforce moves at random among four sites, and one chooses where its trailer goes next.

    A state is `(workforce, trailer)`, from (1, 1). The costs, of fetching from the trailer and of
    moving it, are negated. States with one workforce share the law of its next site.
    """

    def cost(state: tuple[int, int], site: int, _: int) -> float:
        workforce, trailer = state
        return FETCHING_COST[workforce - 1][trailer - 1] + MOVING_COST[trailer - 1][site - 1]

    problem = Dynamics.from_costs(
        start=dict.fromkeys(itertools.product(SITES, SITES), 0) | {(1, 1): 1},
        actions=lambda state: SITES,
        cost=cost,
        evolve=lambda state, site, workforce: (workforce, site),
        disturbances=SITES,
        discount=discount,
        shared_law=lambda state: state[0],
        name="dynamic_location",
    )
    return problem.with_law(lambda state: dict(zip(SITES, NEXT_SITE[state[0] - 1])))
