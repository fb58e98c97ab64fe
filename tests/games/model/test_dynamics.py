import dataclasses

import numpy as np
import pytest

import games


def shop(**options):
    return games.Dynamics.from_costs(
        0,
        lambda stock: range(3 - stock),
        lambda stock, order, demand: order + 4 * max(demand - stock - order, 0),
        lambda stock, order, demand: max(stock + order - demand, 0),
        **{"disturbances": [0, 1, 2], "discount": 0.9} | options,
    )


def test_costs_and_a_law_make_a_game():
    game = shop().with_law({0: 0.25, 2: 0.75})
    assert game.outcomes_of(0, [1]) == [(0.25, 1, (-1,)), (0, 0, (-1,)), (0.75, 0, (-5,))]


def test_dynamics_do_not_depend_on_the_law():
    first, second = (shop().with_law(law).dynamics for law in ({0: 0.5, 1: 0.5}, {1: 0.1, 2: 0.9}))
    for field in dataclasses.fields(first)[1:]:
        assert np.array_equal(getattr(first, field.name), getattr(second, field.name))


def test_laws_are_told_apart_by_action_only_where_they_differ():
    transitions = [[[0.5, 0.5], [0.5, 0.5]], [[0.5, 0.5], [0.1, 0.9]]]
    game = games.mdp(np.ones((2, 2)), transitions, discount=0.9)
    assert game.dynamics.laws(pooled=False).tolist() == [0, 0, 2, 3]


def test_declared_laws_are_pooled_on_request():
    problem = shop(shared_law=lambda stock: stock > 0)
    assert problem.space.states == (0, 1, 2)
    assert problem.laws(pooled=False).tolist() == [0, 0, 0, 3, 3, 5]
    assert problem.laws(pooled=True).tolist() == [0, 0, 0, 3, 3, 3]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: shop().with_law({0: 0.5, 7: 0.5}), r"law in state 0 must map some of \[0, 1, 2\]"),
        (lambda: shop().with_law({0: 0.5}), "state 0, action 0: probabilities sum to 0.5"),
        (lambda: shop(disturbances=[]), "disturbances lists nothing for state 0"),
        (
            lambda: shop(shared_law=lambda _: 0).with_law(lambda s: {s: 1}),
            "share a law, but it differs",
        ),
        (
            lambda: shop(shared_law=lambda _: 0, disturbances=lambda s: [s]),
            "but not their disturbances",
        ),
    ],
)
def test_bad_laws_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
