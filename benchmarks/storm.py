"""An MDP of arrays in the model checker Storm."""

import numpy as np
import stormpy
from stormpy import datastructures, models


def _model(rewards, transitions, goals):
    moves, n_states = transitions.tocoo(), transitions.shape[1]
    builder = datastructures.SparseMatrixBuilder[float](
        force_dimensions=False, has_custom_row_grouping=True
    )
    first_rows = range(0, rewards.size, rewards.shape[1])
    builder.add_next_values(moves.row.tolist(), moves.col.tolist(), moves.data.tolist(), first_rows)
    labels = models.StateLabeling(n_states)
    for name, states in {"init": [0], "goal": goals}.items():
        labels.add_label(name)
        labels.set_states(name, datastructures.BitVector(n_states, states))
    paid = models.SparseRewardModel[float](None, rewards.ravel().tolist())
    return models.SparseMdp[float](
        models.SparseModelComponents[float](builder.build(), labels, {"": paid})
    )


def checker(rewards, transitions, formula, right, tolerance, goals=()):
    """A call of its default method, at the loosest precision that comes this near the `right` values."""
    model, (question,) = _model(rewards, transitions, goals), stormpy.parse_properties(formula)
    environment = stormpy.Environment()

    def check():
        return stormpy.model_checking(model, question, environment=environment)

    for precision in tolerance / 3.0 ** np.arange(20):
        environment.solver().min_max().precision = stormpy.Rational(precision)
        if np.abs(check().get_finite_value_vector() - right).max() <= tolerance:
            return check
    raise AssertionError("Storm's values differ from ours")
