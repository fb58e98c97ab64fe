"""Zero-sum games at discount 0.99, to a gap of 1e-6, against a numba Shapley loop around `minmax`."""

import resource
import time

import numpy as np
from numba import njit
from quantecon.optimize import minmax

import games
import solvers

from timing import best_seconds, duration, print_header, print_row

DISCOUNT, TOLERANCE = 0.99, 1e-6


@njit
def shapley(start, probability, next_state, rewards, n_states, n_actions):
    """Stops on the same bound as `solve`: the rise and fall of the values, over 1 - discount."""
    values, stage = np.zeros(n_states + 1), np.empty((n_actions, n_actions))
    while True:
        backed_up, joint = values.copy(), 0
        for state in range(n_states):
            for row in range(n_actions):
                for column in range(n_actions):
                    future = 0.0
                    for outcome in range(start[joint], start[joint + 1]):
                        future += probability[outcome] * values[next_state[outcome]]
                    stage[row, column] = rewards[joint] + DISCOUNT * future
                    joint += 1
            backed_up[state] = minmax(stage)[0]
        change, values = backed_up - values, backed_up
        if (change.max() - change.min()) / (1 - DISCOUNT) <= TOLERANCE:
            return values[:-1]


def compare(name, game):
    def ours():
        return solvers.solve(game, tolerance=TOLERANCE).values[0]

    def theirs():
        return shapley(
            *game.outcomes[:3], game.expected_rewards[0], game.n_states, len(game.actions[0])
        )

    assert np.abs(ours() - theirs()).max() < 2 * TOLERANCE
    own, other = best_seconds(ours, theirs, repeats=2)
    print_row(name, duration(own), duration(other), f"{other / own:.0f}x")


def large_pitch():
    print_header("Soccer 20 by 30, discount 0.9", "Build", "Solve", "Gap", "Peak memory")
    started = time.perf_counter()
    game = games.soccer(20, 30)
    built = time.perf_counter()
    gap = solvers.solve(game).gap
    seconds = built - started, time.perf_counter() - built
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print_row(f"{game.n_states:,} states", *map(duration, seconds), f"{gap:.0e}", f"{peak:.2f} GB")


if __name__ == "__main__":
    print_header("Game", "solve", "Shapley loop", "Ratio")
    compare("soccer", games.soccer(discount=DISCOUNT))
    compare("soccer 6 by 7", games.soccer(6, 7, discount=DISCOUNT))
    for states, actions in ((1000, 5), (100, 15)):
        game = games.random_game(states, (actions, actions), zero_sum=True, discount=DISCOUNT)
        compare(f"random, {states} states, {actions} actions", game)
    large_pitch()
