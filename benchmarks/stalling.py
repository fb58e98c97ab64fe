"""Zero-sum games without a discount, with default settings. No peer solves them."""

import resource

import numpy as np

import games
import solvers

from timing import best_seconds, duration, print_header, print_row


def pig(goal):
    """The dice game. A state is the mover, both scores and the turn's total."""

    def outcomes(state, joint_action):
        mover, own, other, turn = state
        if joint_action[mover] == "hold":
            return [(1, (1 - mover, other, own + turn, 0), (0, 0))]
        found = [(1 / 6, (1 - mover, other, own, 0), (0, 0))]
        for total in range(turn + 2, turn + 7):
            wins = (1 / 6, None, (1 - 2 * mover, 2 * mover - 1))
            found.append(
                wins if own + total >= goal else (1 / 6, (mover, own, other, total), (0, 0))
            )
        return found

    def actions(state):
        return [["roll", "hold"] if player == state[0] else ["wait"] for player in (0, 1)]

    return games.Game.from_rules((0, 0, 0, 0), actions, outcomes, discount=1, max_states=goal**3)


def random_turns(states):
    """The first player wants a goal, and either can often go round in circles."""
    rng = np.random.default_rng(0)
    movers, targets = rng.integers(2, size=states), rng.integers(states * 1.15, size=(states, 2, 2))
    targets[::2, :, 1] = targets[::2, :, 0]
    return games.Game.from_rules(
        dict.fromkeys(range(states), 1 / states),
        lambda state: [range(1 + (movers[state] == player)) for player in (0, 1)],
        lambda state, chosen: [
            (0.5, to, (0, 0)) if to < states else (0.5, None, (to % 2, -(to % 2)))
            for to in targets[state, max(chosen)].tolist()
        ],
        discount=1,
    )


def report(name, game):
    (seconds,), solution = best_seconds(lambda: solvers.solve(game), repeats=2), solvers.solve(game)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print_row(
        name, f"{game.n_states:,}", duration(seconds), f"{solution.gap:.0e}", f"{peak:.2f} GB"
    )


if __name__ == "__main__":
    print_header("Game", "States", "solve", "Gap", "Peak memory so far")
    report("Soccer", games.soccer(discount=1))
    report("Random turns", random_turns(2000))
    report("Random turns", random_turns(100_000))
    report("Pig to 100", pig(100))
