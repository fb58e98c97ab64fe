"""Errors raised during play. Compiled code knows only numbers, so labels are filled in later."""

from games.compilation import rare_path
from games.storage.space import Space

ILLEGAL_ACTION, BAD_STRATEGY, BAD_VALUE, BAD_SCORE, BAD_DISTURBANCE, DIVERGED, NO_ROOM = range(7)

_MESSAGES = (
    "player {player} chose the illegal action {detail!r} in state {state!r}{legal}",
    "player {player}'s stage rule left no probability vector in stage.strategy in state {state!r}",
    "player {player}'s stage rule left {detail} in stage.values in state {state!r}",
    "player {player}'s stage rule left {detail} in its scores in state {state!r}",
    "the action played in state {state!r} has no disturbance number {detail}",
    "player {player}'s table reached {detail} in state {state!r}; "
    "scale the rewards down, or let it learn in smaller steps",
    "by state {state!r} player {player} has seen more than {detail} different transitions, "
    "and has no room for more; use a model-free learner",
)


class PlayError(ValueError):
    """Its arguments are the kind of fault, the player, the state's number and a detail."""

    def __str__(self) -> str:
        kind, player, state, detail = self.args
        return _MESSAGES[kind].format(player=player, state=state, detail=detail, legal="")

    def labelled(self, space: Space) -> ValueError:
        kind, player, state, detail = self.args
        numbers = space.layout.legal(player, state).tolist()
        legal = dict(zip(numbers, space.legal_actions(player, state)))
        advice, label = f"; act must return one of the numbers in {legal}", space.states[state]
        message = _MESSAGES[kind].format(player=player, state=label, detail=detail, legal=advice)
        return ValueError(message)


@rare_path
def fail(kind: int, player: int, state: int, detail: float) -> None:
    raise PlayError(kind, player, state, detail)
