"""A whole match in an archive: its game, how its agents were made, and all that they have learned."""

from collections.abc import Sequence

from games.formats.archive import container, contents
from games.formats.files import PathLike, naming
from games.model.game import Game
from marl.calls import parse_algorithm
from marl.learners.memory import learned_arrays, restore
from marl.training.entrants import Entrant
from marl.training.match import Match


def save(match: Match, path: PathLike) -> None:
    """Write `match` to an .npz archive. If writing fails, an earlier file stays as it was."""
    if not isinstance(match, Match) or not isinstance(match.game, Game):
        raise ValueError(
            f"only a match on a Game can be saved, not {match!r}; games.save writes games and policies"
        )
    facts, arrays = contents.game_contents(match.game)
    facts |= {
        "algorithms": match.recipes,
        "episode_length": match.episode_length,
        "watch": match.watch and (match.watch.length, match.watch.tolerance),
    }
    arrays |= {name: found.array for name, found in learned_arrays(match, "match")}
    container.write_archive(path, "match", facts, arrays)


def load(
    path: PathLike,
    players: Entrant | Sequence[Entrant] | None = None,
    *,
    max_bytes: int = container.MAX_BYTES,
) -> Match:
    """The match that `save` wrote, which goes on exactly as if it had never stopped.

    An archive holds no code. If an agent or a rule is your own, pass `players` as you did to `train`.
    """
    with naming(path), container.read_archive(path, max_bytes) as opened:
        facts = opened.facts
        if facts["kind"] != "match":
            raise ValueError(
                f"it holds a {facts['kind']}, not a match; {container.opener_of(facts['kind'])}"
            )
        game, recipes = contents.read_game(opened), facts["algorithms"]
        if players is None and None in recipes:
            raise ValueError(
                f"player {recipes.index(None)}'s agent is not built in; pass players again"
            )
        if players is None:
            players = list(map(parse_algorithm, recipes))
        match = Match(game, players, episode_length=facts["episode_length"])
        if match.recipes != recipes:
            raise ValueError(f"its players are {recipes}, not {match.recipes}")
        if facts["watch"]:
            match.run(0, until_stable=facts["watch"][0], tolerance=facts["watch"][1])
        restore(match, "match", opened)
        return match
