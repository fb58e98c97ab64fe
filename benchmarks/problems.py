"""Large MDPs, as `rewards[state, action]` and sparse `transitions[state * n_actions + action, next]`."""

import numpy as np
from scipy import sparse


def rows_to(targets, probabilities):
    """Sparse transitions from arrays `[state, action, outcome]`."""
    starts = np.arange(0, targets.size + 1, targets.shape[2])
    probabilities = np.broadcast_to(probabilities, targets.shape).flatten()
    matrix = sparse.csr_matrix(
        (probabilities, targets.ravel(), starts), (len(starts) - 1, len(targets))
    )
    matrix.sum_duplicates()
    return matrix


def scattered(rng, states, reach):
    """Ten actions, each with ten successors that lie within `reach` of the state."""
    offsets = rng.integers(-reach, reach + 1, (states, 10, 10))
    targets = (np.arange(states)[:, None, None] + offsets) % states
    return rng.random((states, 10)), rows_to(targets, rng.dirichlet(np.ones(10), (states, 10)))


def _grid_moves(side):
    """A step goes sideways one time in five."""
    turns = (np.arange(4)[:, None] + [0, 1, 3]) % 4
    down, right = np.array([[-1, 0, 1, 0], [0, 1, 0, -1]])[:, turns]
    row, column = np.indices((side, side)).reshape(2, -1, 1, 1)
    return (row + down).clip(0, side - 1) * side + (column + right).clip(0, side - 1), [
        0.8,
        0.1,
        0.1,
    ]


def slippery_grid(goal_row, goal_column, side=316):
    """Each step costs 1 until the goal."""
    targets, chances = _grid_moves(side)
    goal, rewards = goal_row * side + goal_column, np.full((side * side, 4), -1.0)
    targets[goal], rewards[goal] = goal, 0
    return rewards, rows_to(targets, chances)


def grid_with_holes(rng, side, share):
    """Entering the last corner pays 1. Nobody leaves it, or a hole."""
    targets, chances = _grid_moves(side)
    goal = side * side - 1
    ends = np.append(np.flatnonzero(rng.random(goal) < share), goal)
    targets[ends] = ends[:, None, None]
    rewards = (targets == goal) @ np.array(chances)
    rewards[goal] = 0
    return rewards, rows_to(targets, chances)


def _costs_until_last(rng, targets):
    rewards, last = -rng.random(targets.shape[:2]), len(targets) - 1
    targets[last], rewards[last] = last, 0
    return rewards, rows_to(targets, rng.dirichlet(np.ones(targets.shape[2]), rewards.shape))


def random_paths(rng, states, ending):
    """Four actions with three successors, of which this share are the goal."""
    targets = rng.integers(states, size=(states, 4, 3))
    targets[rng.random(targets.shape) < ending] = states - 1
    return _costs_until_last(rng, targets)


def layered(rng, layers, width, staying):
    """Four actions with three successors in the next layer. This share stay in their own instead."""
    size = layers * width
    layer = np.arange(size + 1)[:, None, None] // width + (rng.random((size + 1, 4, 3)) >= staying)
    return _costs_until_last(
        rng, np.minimum(layer * width + rng.integers(width, size=layer.shape), size)
    )


def arrays_of(game):
    """An MDP that never ends, with a row for each legal action; and each state's first row."""
    start, chances, targets, _ = game.outcomes
    transitions = sparse.csr_array((chances, targets, start), (len(start) - 1, game.n_states))
    return game.expected_rewards[0], transitions, game.space.layout.joint_start[:-1]
