"""The one experiment: entrants train on games over seeds, and are measured at checkpoints."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from games.adapters.live import LiveGame
from games.formats.files import PathLike
from games.model.game import Game
from games.storage import validation
from marl.experiments import runs
from marl.experiments.design import Design, Protocol, Run, new_design
from marl.experiments.folders import SETTINGS, claim_folder
from marl.experiments.results import FailedRun, Results, describe_failures, labelled_rows
from marl.experiments.store import FILE_NAME, Store, open_store
from marl.experiments.workers import Failure, Task, Workers
from marl.training.entrants import Entrant

# Frozen policies wait on disk until their round has met, so rounds go in batches of bounded size.
_BATCH_RUNS_PER_WORKER, _BATCH_BYTES = 128, 500_000_000
_BYTES_PER_ROW = 300  # in the store and in results.csv


def tournament(
    game: Game | LiveGame | Mapping[str, Game | LiveGame],
    entrants: Mapping[str, Entrant],
    *,
    steps: int,
    seeds: int | Iterable[int] = 10,
    checkpoints: int = 10,
    protocol: Protocol = "apart",
    episode_length: int | None = None,
    episodes: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    progress: Callable[[int, int], Any] | None = None,
) -> Results:
    """Compare named algorithms on a game, or on named games, over a number of seeds or those listed.

    By `protocol`, entrants train "apart" against themselves and then meet frozen, or learn "together"
    against each other, or stay "alone". They are measured at the start and at evenly spaced
    checkpoints: exactly, or with `episodes`, by the mean payoff of that many.

    `workers` is the number of processes, by default one for each core. With `out`, each run is stored
    in that folder as it ends, the same call resumes, and the results are saved there. `progress` is
    called with the number of training runs that have ended, and their total.

    >>> import games, marl
    >>> entrants = {"Q": marl.q_learning(), "random": marl.random_play()}
    >>> results = tournament(games.prisoners_dilemma(), entrants, steps=1000, seeds=2)
    >>> results.standings()["payoff"].to_dict()
    {'random': 1.375, 'Q': 2.0}
    """
    terms: Any = {"protocol": protocol, "episode_length": episode_length, "episodes": episodes}
    design = new_design(game, entrants, steps=steps, seeds=seeds, checkpoints=checkpoints, **terms)
    pool = Workers(
        None if workers is None else validation.whole_number("workers", workers, least=1)
    )
    settings, folder = design.settings(), None if out is None else Path(out)
    organiser = _Organiser(design, pool, progress)
    if folder:
        claim_folder(folder, settings, organiser.bytes_needed())
    with open_store(folder) as store:
        results = organiser.hold(store, settings)
        if folder and results:
            results.save(folder)
    if results is None:
        for name in (FILE_NAME, SETTINGS) if folder else ():  # free for the mended experiment
            Path(folder or "", name).unlink()
        raise ValueError(describe_failures(organiser.failures()))
    if results.failures:
        warnings.warn(describe_failures(results.failures), stacklevel=2)
    return results


class _Organiser:
    def __init__(
        self, design: Design, pool: Workers, progress: Callable[[int, int], Any] | None
    ) -> None:
        self._design, self._pool, self._progress = design, pool, progress or (lambda *_: None)
        self._games = [pool.parcel(f"game {name!r}", one) for name, one in design.games.items()]
        self._entrants = [
            pool.parcel(f"entrant {name!r}", one) for name, one in design.entrants.items()
        ]
        self._ended, self._total = 0, design.n_runs()
        self._failures: dict[Run, Failure] = {}

    def bytes_needed(self) -> int:
        design, n_entrants = self._design, len(self._entrants)
        pairs = (
            n_entrants ** (1 + (game.n_players > 1 and design.terms.protocol != "alone"))
            * game.n_players
            for game in design.games.values()
        )
        return _BYTES_PER_ROW * sum(pairs) * len(design.seeds) * len(design.terms.stops) + sum(
            map(self._frozen_bytes, next(self._batches()))
        )

    def hold(self, store: Store, settings: dict[str, Any]) -> Results | None:
        """None if every run fails."""
        # The rows of meetings that someone missed, which a resumed call holds again.
        unfinished: list[Any] = []
        for batch in self._batches():
            self._train([run for one in batch for run in one], store)
            unfinished += self._meet([one for one in batch if self._will_meet(one[0])], store)
        rows = np.concatenate([store.rows(), *unfinished])
        if not len(rows):
            return None
        return Results(
            labelled_rows(rows, settings),
            settings,
            self._design.games,
            self._first_policies(store),
            self.failures(),
        )

    def failures(self) -> list[FailedRun]:
        return [self._named(run, self._failures[run]) for run in sorted(self._failures)]

    def _batches(self) -> Iterator[list[list[Run]]]:
        batch: list[list[Run]] = []
        n_runs = n_bytes = 0
        for one in self._design.rounds():
            if len(batch) >= self._pool.count and (
                n_runs >= _BATCH_RUNS_PER_WORKER * self._pool.count or n_bytes >= _BATCH_BYTES
            ):
                yield batch
                batch, n_runs, n_bytes = [], 0, 0
            batch.append(one)
            n_runs, n_bytes = n_runs + len(one), n_bytes + self._frozen_bytes(one)
        yield batch

    def _train(self, batch: list[Run], store: Store) -> None:
        tasks = {
            run: self._task(runs.train, run, *(self._entrants[n] for n in run.seating))
            for run in batch
            if run not in store
        }
        self._advance(len(batch) - len(tasks))
        for run, outcome in self._pool.run(tasks):
            if isinstance(outcome, Failure):
                self._failures[run] = outcome
            else:  # the first seed's last policies are for the pictures
                shown = run.seed == 0 and len(set(run.seating)) == 1
                store.add(
                    run,
                    outcome.rows,
                    outcome.frozen if self._will_meet(run) else outcome.frozen[-1:][:shown],
                )
            self._advance(1)

    def _meet(self, rounds: list[list[Run]], store: Store) -> Iterator[Any]:
        waiting = {
            meeting: one for one in rounds if (meeting := one[0]._replace(seating=())) not in store
        }
        tasks = {}
        for meeting, one in waiting.items():
            frozen = {
                run.seating[0]: found for run in one if (found := store.frozen(run)) is not None
            }
            tasks[meeting] = self._task(runs.meet, meeting, frozen)
        for meeting, outcome in self._pool.run(tasks):
            if isinstance(outcome, Failure):
                self._failures[meeting] = outcome
            elif any(run in self._failures for run in waiting[meeting]):
                yield outcome.rows
            else:
                store.add(meeting, *outcome)
                store.forget_frozen(waiting[meeting] if meeting.seed else [])

    def _task(self, work: Callable[..., runs.Outcome], run: Run, *more: Any) -> Task:
        return (
            work,
            run,
            self._design.terms,
            self._design.seeds[run.seed],
            self._games[run.game],
            *more,
        )

    def _will_meet(self, run: Run) -> bool:
        return (
            self._design.terms.protocol == "apart"
            and len(self._entrants) > 1
            and len(run.seating) > 1
        )

    def _frozen_bytes(self, one: list[Run]) -> int:
        n_choices = len(self._games[one[0].game].open().space.layout.choice_action)
        return 8 * n_choices * len(one) * len(self._design.terms.stops) * self._will_meet(one[0])

    def _advance(self, n_runs: int) -> None:
        self._ended += n_runs
        self._progress(self._ended, self._total)

    def _first_policies(self, store: Store) -> dict[tuple[str, str], Any]:
        return {
            (name, entrant): runs.last_policies(game, frozen)
            for number, (name, game) in enumerate(self._design.games.items())
            for place, entrant in enumerate(self._design.entrants)
            if (frozen := store.frozen(Run(number, 0, (place,) * game.n_players))) is not None
        }

    def _named(self, run: Run, failure: Failure) -> FailedRun:
        names, design = list(self._design.entrants), self._design
        seated = tuple(dict.fromkeys(names[entrant] for entrant in run.seating))
        return FailedRun(list(design.games)[run.game], design.seeds[run.seed], seated, *failure)
