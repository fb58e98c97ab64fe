"""What is left of a game's rows when some players, or all, keep to their strategies."""

import numpy as np

from games.compilation import kernel
from games.storage.flat import END, Floats, Integers, Layout, read_only
from solvers.bellman.rows import Model

NOBODY = -1


def fold(layout: Layout, whole: Model, weights: Floats, free_player: int = NOBODY) -> Model:
    """A row for each of `free_player`'s actions, or else one for each state.

    `weights` holds the chance that the others do their part in each joint action.
    """
    own = (
        np.arange(whole.n_states + 1) if free_player == NOBODY else layout.choice_start[free_player]
    )
    n_rows = own[-1] - own[0]
    # Only the part that gets written takes up memory.
    outcomes = np.empty_like(whole.probability), np.empty_like(whole.next_state)
    arrays = own - own[0], np.zeros(n_rows + 1, np.int64), *outcomes, *np.zeros((2, n_rows))
    folded = Model._make([*arrays, whole.discount, whole.leak])
    _merge(layout, whole, np.array(weights), free_player, np.full(whole.n_states + 1, -1), folded)
    for array in arrays:
        read_only(array)
    return folded


@kernel
def _merge(
    layout: Layout,
    whole: Model,
    weights: Floats,
    free_player: int,
    seen_at: Integers,
    folded: Model,
) -> None:
    """Add up the weighted joint actions of each row, with one outcome for each next state."""
    starts, row, end = whole.outcome_start, 0, 0
    for state in range(len(layout.joint_start) - 1):
        first, last = layout.joint_start[state], layout.joint_start[state + 1]
        size = 1 if free_player == NOBODY else layout.size(free_player, state)
        run = layout.stride(free_player, state)
        for position in range(size):
            reward = stake = doubt = 0.0
            for run_start in range(first + position * run, last, size * run):
                for joint in range(run_start, run_start + run):
                    if weights[joint] == 0:
                        continue
                    reward += weights[joint] * whole.reward[joint]
                    stake += weights[joint] * abs(whole.reward[joint])
                    doubt += weights[joint] * whole.doubt[joint]
                    for outcome in range(starts[joint], starts[joint + 1]):
                        target = whole.next_state[outcome]
                        slot = target - END
                        if seen_at[slot] < folded.outcome_start[row]:
                            seen_at[slot], folded.next_state[end] = end, target
                            folded.probability[end] = 0.0
                            end += 1
                        chance = weights[joint] * whole.probability[outcome]
                        folded.probability[seen_at[slot]] += chance
            folded.outcome_start[row + 1] = end
            cancelled = folded.rounding(row) * (stake - abs(reward))
            # A fair mixture, off by its rounding, would be a way to gain for ever.
            is_fair = whole.leak == 0 and abs(reward) <= cancelled
            folded.reward[row] = 0.0 if is_fair else reward
            folded.doubt[row] = doubt + cancelled * (1 + is_fair)
            row += 1
