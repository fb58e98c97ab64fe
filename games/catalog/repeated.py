"""A matrix game played again and again, by players who remember the last rounds."""

from collections.abc import Hashable

from games.building.from_rules import UNLIMITED, Outcome
from games.catalog.matrix import prisoners_dilemma
from games.model.game import Game
from games.storage import validation

type Round = tuple[Hashable, ...]
type Rounds = tuple[Round, ...]


def repeated_game(stage: Game | None = None, *, memory: int = 1, discount: float = 0.9) -> Game:
    """Repeat a one-state game, by default the prisoner's dilemma, with the last rounds as the state.

    A state holds up to `memory` joint actions, the latest last. Play starts from `()`.

    >>> repeated_game().states[:2]
    ((), (('cooperate', 'cooperate'),))
    """
    game = prisoners_dilemma() if stage is None else stage
    if not isinstance(game, Game) or game.n_states != 1:
        raise ValueError(
            f"stage must be a game of one state, such as games.chicken(), not {stage!r}"
        )
    memory = validation.whole_number("memory", memory)
    n_joint = len(game.outcomes.start) - 1
    n_states = memory + 1 if n_joint == 1 else sum(n_joint**n for n in range(min(memory, 64) + 1))
    # Each state is a tuple of its rounds, which takes as much room as that many outcomes.
    size = n_states * (len(game.outcomes.probability) + memory)
    validation.catalog_size(f"a memory of {memory} rounds", size)
    (only,) = game.states

    def outcomes(rounds: Rounds, joint_action: Round) -> list[Outcome[Rounds]]:
        remembered = (*rounds, joint_action)[len(rounds) == memory :]
        listed = game.outcomes_of(only, joint_action)
        return [(chance, remembered, paid) for chance, _, paid in listed]

    legal, name = game.legal_actions(only), f"repeated_game of {game.name}"
    start: Rounds = ()
    return Game.from_rules(
        start, lambda _: legal, outcomes, discount=discount, name=name, **UNLIMITED
    )
