"""What makes one equilibrium better than another. An objective is a player's number, or one of these."""

from games.storage import validation

WELFARE, MINIMUM, MAXIMUM = -1, -2, -3
OBJECTIVES = {"welfare": WELFARE, "minimum": MINIMUM, "maximum": MAXIMUM}


def objective_number(objective: str | int, n_players: int) -> int:
    if not isinstance(objective, str):
        return validation.player_number(objective, n_players)
    if objective not in OBJECTIVES:
        raise ValueError(
            f"objective must be a player or one of {tuple(OBJECTIVES)}, not {objective!r}"
        )
    return OBJECTIVES[objective]
