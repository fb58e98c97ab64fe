"""The one experiment: entrants train on games over seeds, and are measured at checkpoints."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from games.adapters.live import LiveGame
from games.formats.files import PathLike
from games.model.game import Game
from games.model.policy import Policy, policies_of
from marl.experiments import runs
from marl.experiments.design import Design, Protocol, Run, Settings, new_design, new_terms
from marl.experiments.failures import FailedRun, describe_failures
from marl.experiments.folders import SETTINGS, claim_folder
from marl.experiments.results import Results
from marl.experiments.rows import Rows, labelled_rows
from marl.experiments.store import FILE_NAME, Store, open_store
from marl.experiments.workers import Failure, Task, Workers
from marl.training.entrants import Entrant

type Progress = Callable[[int, int], object]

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
    progress: Progress | None = None,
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
    terms = new_terms(protocol, steps, checkpoints, episode_length, episodes)
    design = new_design(game, entrants, seeds, terms)
    settings, folder = design.settings(), None if out is None else Path(out)
    organiser = _Organiser(design, Workers(workers), progress or (lambda *_: None))
    if folder:
        claim_folder(folder, settings, organiser.bytes_needed())
    with open_store(folder) as store:
        results = organiser.hold(store, settings)
        if folder and results:
            results.save(folder)
    if results is None:
        if folder:  # leave it free for the mended experiment
            (folder / FILE_NAME).unlink()
            (folder / SETTINGS).unlink()
        raise ValueError(describe_failures(organiser.failures()))
    if results.failures:
        warnings.warn(describe_failures(results.failures), stacklevel=2)
    return results


class _Organiser:
    def __init__(self, design: Design, pool: Workers, progress: Progress) -> None:
        self._design, self._pool, self._progress = design, pool, progress
        self._games = [pool.parcel(f"game {name!r}", one) for name, one in design.games.items()]
        self._entrants = [
            pool.parcel(f"entrant {name!r}", one) for name, one in design.entrants.items()
        ]
        self._ended, self._total = 0, sum(map(len, design.rounds()))
        self._failures: dict[Run, Failure] = {}

    def bytes_needed(self) -> int:
        design, n_entrants, n_rows = self._design, len(self._entrants), 0
        for game in design.games.values():
            is_alone = game.n_players == 1 or design.terms.protocol == "alone"
            n_rows += game.n_players * n_entrants * (1 if is_alone else n_entrants)
        n_rows *= len(design.seeds) * len(design.terms.stops)
        return _BYTES_PER_ROW * n_rows + sum(map(self._frozen_bytes, next(self._batches())))

    def hold(self, store: Store, settings: Settings) -> Results | None:
        """None if every run fails."""
        unstored: list[Rows] = []
        for batch in self._batches():
            self._train([run for one in batch for run in one], store)
            unstored += self._meet([one for one in batch if self._will_meet(one[0])], store)
        if not (stored := store.rows()):
            return None
        rows, policies = labelled_rows(stored + unstored, settings), self._first_policies(store)
        return Results(rows, settings, self._design.games, policies, self.failures())

    def failures(self) -> list[FailedRun]:
        design, names, found = self._design, list(self._design.entrants), []
        for run, failure in sorted(self._failures.items()):
            game, seed = list(design.games)[run.game], design.seeds[run.seed]
            seated = tuple(dict.fromkeys(names[entrant] for entrant in run.seating))
            found.append(FailedRun(game, seed, seated, *failure))
        return found

    def _batches(self) -> Iterator[list[list[Run]]]:
        batch: list[list[Run]] = []
        n_runs = n_bytes = 0
        for one in self._design.rounds():
            is_full = n_runs >= _BATCH_RUNS_PER_WORKER * self._pool.count or n_bytes >= _BATCH_BYTES
            if is_full and len(batch) >= self._pool.count:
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
        for run, record in self._pool.run(tasks):
            if isinstance(record, Failure):
                self._failures[run] = record
            else:
                store.add(run, record.rows, self._worth_keeping(run, record.frozen))
            self._advance(1)

    def _worth_keeping(self, run: Run, frozen: runs.Frozen) -> runs.Frozen:
        if self._will_meet(run):
            return frozen
        is_pictured = run.seed == 0 and len(set(run.seating)) == 1
        return {runs.STRATEGIES: frozen[runs.STRATEGIES][-1:]} if is_pictured else {}

    def _meet(self, rounds: list[list[Run]], store: Store) -> Iterator[Rows]:
        """Yields the rows of meetings that someone missed. A resumed call holds those again."""
        trained = {one[0]._replace(seating=()): one for one in rounds}
        tasks = {}
        for meeting, one in trained.items():
            if meeting not in store:
                frozen = {run.seating[0]: store.frozen(run) for run in one if run in store}
                tasks[meeting] = self._task(runs.meet, meeting, frozen)
        for meeting, record in self._pool.run(tasks):
            if isinstance(record, Failure):
                self._failures[meeting] = record
            elif any(run in self._failures for run in trained[meeting]):
                yield record.rows
            else:
                store.add(meeting, *record)
                store.forget_frozen(trained[meeting] if meeting.seed else [])

    def _task(self, work: Callable[..., runs.Record], run: Run, *more: object) -> Task[runs.Record]:
        seed, game = self._design.seeds[run.seed], self._games[run.game]
        return work, (run, self._design.terms, seed, game, *more)

    def _will_meet(self, run: Run) -> bool:
        has_opponents = len(self._entrants) > 1 and len(run.seating) > 1
        return has_opponents and self._design.terms.protocol == "apart"

    def _frozen_bytes(self, one: list[Run]) -> int:
        n_choices = len(self._games[one[0].game].open().space.layout.choice_action)
        return 8 * n_choices * len(one) * len(self._design.terms.stops) * self._will_meet(one[0])

    def _advance(self, n_runs: int) -> None:
        self._ended += n_runs
        self._progress(self._ended, self._total)

    def _first_policies(self, store: Store) -> dict[tuple[str, str], tuple[Policy, ...]]:
        return {
            (name, entrant): policies_of(game.space, frozen[runs.STRATEGIES][-1])
            for number, (name, game) in enumerate(self._design.games.items())
            for place, entrant in enumerate(self._design.entrants)
            if (frozen := store.frozen(Run(number, 0, (place,) * game.n_players)))
        }
