"""The remaining features, on awkward inputs, each beside the plain way to do the same."""

import itertools
from functools import partial

import nashpy
import numpy as np
import pulp
from scipy import sparse
from scipy.sparse.linalg import spsolve

import games
import marl
import solvers
from games.storage.transitions import transition_matrix

from timing import best_seconds, duration, print_header, print_row


def compare(job, ours, baseline, theirs):
    own, other = best_seconds(ours, theirs, repeats=2)
    print_row(job, duration(own), baseline, duration(other), f"{other / own:.1f}x")


def sparse_solve(game, policies):
    weights = game.space.joint_weights(np.concatenate([one.probabilities for one in policies]))
    mixing = sparse.csr_array((weights, np.arange(len(weights)), game.space.layout.joint_start))
    chain = mixing @ transition_matrix(*game.outcomes[:3], game.n_states)[:, :-1]
    return spsolve(
        sparse.eye_array(game.n_states) - game.discount * chain, mixing @ game.expected_rewards.T
    )


def walk_rules():
    def outcomes(cell, moves):
        return [
            (0.5, ((cell[0] + move) % 50, (cell[1] + moves[1]) % 50), (1, -1))
            for move in (0, moves[0])
        ]

    return (0, 0), lambda cell: [range(3), range(5)], outcomes


def call_the_rules(start, actions, outcomes):
    for cell in itertools.product(range(50), repeat=2):
        for moves in itertools.product(*actions(cell)):
            outcomes(cell, moves)


def main():
    rng = np.random.default_rng(0)
    print_header("Job", "Time", "Baseline", "Its time", "Ratio")
    for name, game in {
        "soccer": games.soccer(),
        "soccer 8 by 10 at 0.999": games.soccer(8, 10, discount=0.999),
        "three players at 0.999": games.random_game(2000, (2, 3, 4), discount=0.999),
    }.items():
        policies = list(map(game.policy, range(game.n_players)))
        compare(
            f"evaluate, {name}",
            partial(solvers.evaluate, game, policies),
            "scipy's spsolve",
            partial(sparse_solve, game, policies),
        )
    for shape in ((2, 3, 7), (3, 4, 4, 4), (2, 14, 14)):
        job = partial(solvers.correlated, *rng.normal(size=shape))
        compare(
            f"correlated, {shape[1:]}",
            job,
            "pulp on HiGHS",
            partial(job, solver=pulp.HiGHS(msg=False)),
        )
    for shape in ((2, 3, 5), (2, 7, 7)):
        game = nashpy.Game(*rng.normal(size=shape))
        compare(
            f"all_nash, {shape[1:]}",
            partial(solvers.all_nash, game),
            "nashpy, in floats",
            lambda game=game: list(game.vertex_enumeration()),
        )
    compare(
        "from_rules, 75,000 outcomes",
        lambda: games.Game.from_rules(*walk_rules(), discount=0.9),
        "only calling the rules",
        lambda: call_the_rules(*walk_rules()),
    )

    print_header("With no baseline", "Time")
    uneven, three = (
        games.random_game(500, (2, 12), zero_sum=True, discount=0.999),
        games.random_game(20, (2, 3, 2)),
    )
    for name, job in {
        "solve, zero-sum, 500 states, 2 by 12 actions, 0.999": partial(solvers.solve, uneven),
        "solve, three players, 20 states": partial(solvers.solve, three),
        "solve, pricing duopoly": partial(solvers.solve, games.pricing_duopoly()),
        "solve, inventory of 200, horizon 100": partial(
            solvers.solve, games.inventory(200), horizon=100
        ),
        "nash_conv, three players": partial(
            solvers.nash_conv, three, list(map(three.policy, range(3)))
        ),
        "best_nash, 6 by 9": partial(solvers.best_nash, *rng.normal(size=(2, 6, 9))),
        "stackelberg, 6 by 9": partial(solvers.stackelberg, *rng.normal(size=(2, 6, 9))),
        "10⁶ steps, minimax-Q, 2 by 12 actions": partial(
            marl.train, uneven, marl.minimax_q(), steps=10**6
        ),
        "10⁶ steps, optimistic VI, soccer": partial(
            marl.train, games.soccer(), marl.optimistic_vi(), steps=10**6
        ),
        "10⁶ steps, WoLF, three players": partial(marl.train, three, marl.wolf_phc(), steps=10**6),
        "10⁵ steps, SARSA(0.99) at 0.999": partial(
            marl.train, uneven, marl.sarsa(trace_decay=0.99), steps=10**5
        ),
    }.items():
        print_row(name, duration(*best_seconds(job, repeats=1)))


if __name__ == "__main__":
    main()
