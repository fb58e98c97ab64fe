"""Workers, resuming, and what can go wrong on the way."""

import functools
import os
import runpy
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import dask
import gymnasium
import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import games
import marl
from marl.experiments import store
from marl.experiments.fingerprints import describe

# A user's script, with a game, a compiled rule, and a compiled and a plain agent of its own.
SCRIPT = """
import os, signal, sys, time
from typing import NamedTuple
import joblib
import games, marl
from marl.experiments.folders import write_csv

@marl.compiled
class First(NamedTuple):
    def solve(self, stage):
        stage.strategy[0], stage.values[0] = 1.0, stage.table[0, 0, 0]

@marl.compiled
class Steady(NamedTuple):
    action: int
    def act(self, state):
        return self.action
    def observe(self, step):
        pass
    def policy(self):
        return [[1, 0]] * 2

class Second:
    def __init__(self, seat):
        self.n_states, self.started = seat.n_states, True
    def act(self, state):
        return 1
    def observe(self, step):
        pass
    def policy(self):
        return [[0, 1]] * self.n_states

# Only the table is compared, and drawing the report would take longer than the runs.
marl.Results.save = lambda results, folder: write_csv(results.to_frame(), folder / "results.csv")

started = time.time()  # which is no part of the settings

def outcomes(state, moves):
    return [(0.3, moves[0], (state, moves[1])), (0.7, moves[1], (moves[0], 1 - state))]

def stop_half_way(done, total):
    if mode == "killed" and 2 * done >= total:
        os.kill(os.getpid(), signal.SIGKILL)

def play(workers):
    game = games.Game.from_rules(0, lambda state: [[0, 1]] * 2, outcomes, discount=0.8)
    entrants = {"Q": marl.q_learning(), "second": Second}
    seeds = 1 if mode == "compiled" else 6  # each worker would compile for itself
    if mode == "compiled":  # the small agent compiles far sooner than a learner around the rule
        entrants = {"steady": lambda seat: Steady(0)}
        check = joblib.delayed(lambda one: marl.Match(game, one).is_compiled)
        learner = marl.temporal_difference(First(), table="own")
        assert all(joblib.Parallel(2)([check(learner), check(entrants["steady"])]))
    marl.tournament(
        game, entrants, steps=300, seeds=seeds, workers=workers, out=out, progress=stop_half_way
    )

if __name__ == "__main__":
    mode, workers, out = sys.argv[1:]
    if mode == "dask":
        from distributed import Client, LocalCluster
        cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None)
        with cluster, Client(cluster), joblib.parallel_config("dask"):
            play(None)
    else:
        play(int(workers))
"""
SMALL = {"steps": 10, "seeds": 3, "checkpoints": 1}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    folder = tmp_path_factory.mktemp("script")
    (folder / "script.py").write_text(SCRIPT)

    def run(mode, workers, out):
        command = [sys.executable, "script.py", mode, str(workers), out]
        return subprocess.run(command, cwd=folder, timeout=120).returncode, folder / out

    return run


@pytest.mark.skipif(os.name == "nt", reason="no SIGKILL")
def test_the_results_are_the_same_bytes_however_they_were_run(script):
    status, interrupted = script("killed", 1, "resumed")
    assert status == -signal.SIGKILL
    assert marl.Results.load(interrupted).to_frame()["seed"].unique().tolist() == [0, 1, 2]
    runs = [
        script("plain", 1, "one"),
        script("plain", 2, "two"),
        script("dask", 2, "dask"),
        script("plain", 2, "resumed"),
    ]
    assert [status for status, _ in runs] == [0] * 4
    assert len({(folder / "results.csv").read_bytes() for _, folder in runs}) == 1


def test_a_users_compiled_rule_and_agent_stay_compiled_in_a_worker(script):
    assert script("compiled", 2, "compiled")[0] == 0


def fragile(how):
    def build(seat):
        if seat.player == 0 and seat.stream.random() > 0.6 and os.environ["FRAGILE"] == "yes":
            how()
        return marl.random_play()(seat)

    return build


def test_a_failing_run_is_reported_and_tried_again_on_resuming(tmp_path, monkeypatch):
    entrants, ended = {"Q": marl.q_learning(), "fragile": fragile(lambda: 1 / 0)}, []
    failing = [
        seed for seed in range(3) if marl.seats(games.chicken(), seed=seed)[0].stream.random() > 0.6
    ]
    assert 0 < len(failing) < 3
    monkeypatch.setenv("FRAGILE", "yes")
    with pytest.warns(UserWarning, match="fragile on chicken.*ZeroDivisionError"):
        results = marl.tournament(games.chicken(), entrants, **SMALL, out=tmp_path)
    assert [(one.seed, one.entrants) for one in results.failures] == [
        (seed, ("fragile",)) for seed in failing
    ]
    assert results.scores.groupby("entrant")["seed"].nunique().to_dict() == {
        "Q": 3,
        "fragile": 3 - len(failing),
    }

    assert set(results.scores.dropna()["seed"]) == {0, 1, 2} - set(failing)

    monkeypatch.setenv("FRAGILE", "no")
    resumed = marl.tournament(
        games.chicken(),
        entrants,
        **SMALL,
        out=tmp_path,
        progress=lambda done, _: ended.append(done),
    )
    assert ended[0] == 6 - len(failing)
    assert resumed.to_frame().equals(marl.tournament(games.chicken(), entrants, **SMALL).to_frame())


def test_a_run_that_kills_its_process_costs_no_others():
    entrants = {"deadly": lambda seat: os._exit(1), "random": marl.random_play()}
    with pytest.warns(UserWarning, match="deadly on chicken, seeds .0.: its process died"):
        results = marl.tournament(
            games.chicken(), entrants, steps=1, seeds=1, workers=2, protocol="alone"
        )
    assert list(results.standings().index) == ["random"]


def test_if_all_fail_that_is_an_error_and_the_folder_stays_free(tmp_path):
    with pytest.raises(ValueError, match="SFPL learns an MDP"):
        marl.tournament(games.chicken(), {"SFPL": marl.sfpl()}, **SMALL, out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_whatever_differs_has_another_description():
    def script(action):
        return marl.scripted(lambda state, player: action)

    def start(last):
        return marl.q_learning(initial_values=np.append(np.zeros(5000), last))

    class Rule:
        def solve(self, stage):
            return 1

    first_rule = Rule

    class Rule:
        def solve(self, stage):
            return 2

    for make, one, other in [
        (script, "N", "S"),
        (start, 0, 1),
        (lambda make: make(4), nx.path_graph, nx.cycle_graph),
        (lambda n: functools.cache(lambda: n), 0, 1),
        (lambda n: type("Agent", (), {"rate": property(lambda _: n)})(), 0, 1),
        (lambda n: pd.Series([0] * 99 + [n] + [0] * 99), 0, 1),
        (lambda rule: marl.temporal_difference(rule()), first_rule, Rule),
        (lambda seed: games.random_game(seed=seed), 0, 1),
        (lambda action: games.chicken().policy(0, lambda _: action), "swerve", "straight"),
    ]:
        assert describe(make(one)) == describe(make(one)) != describe(make(other))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    marl.tournament(games.random_game(2), {"Q": marl.q_learning()}, **SMALL, out=folder)
    return folder


def test_other_settings_are_refused_and_nothing_changes(finished):
    before = {path: path.read_bytes() for path in finished.iterdir()}
    with pytest.raises(ValueError, match="other settings: see games"):
        marl.tournament(
            games.random_game(2, seed=1), {"Q": marl.q_learning()}, **SMALL, out=finished
        )
    with pytest.raises(ValueError, match="other settings: see entrants"):
        marl.tournament(games.random_game(2), {"Q": marl.sarsa()}, **SMALL).save(finished)
    with store.open_store(finished), pytest.raises(OSError, match="another experiment is running"):
        marl.tournament(games.random_game(2), {"Q": marl.q_learning()}, **SMALL, out=finished)
    assert all(
        path.read_bytes() == content for path, content in before.items() if path.suffix != ".sqlite"
    )


def test_no_room_and_no_access_are_known_before_any_run(tmp_path, monkeypatch):
    entrants = {"never": lambda seat: pytest.fail("it ran")}
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="results cannot be written here"):
        marl.tournament(games.chicken(), entrants, **SMALL, out=tmp_path / "file" / "inside")
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(OSError, match="the results need about"):
        marl.tournament(games.chicken(), entrants, **SMALL, out=tmp_path / "new")


def test_a_disk_that_fills_up_leaves_the_stored_runs_whole(tmp_path, monkeypatch):
    connect = sqlite3.connect

    def with_little_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.executescript("PRAGMA page_size = 16384; PRAGMA max_page_count = 8")
        return connection

    experiment = games.inventory(2), {"random": marl.random_play()}
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_little_room)
        with pytest.raises(OSError, match="stored so far are whole"):
            marl.tournament(*experiment, steps=10, seeds=80, out=tmp_path)
    assert 0 < marl.Results.load(tmp_path).to_frame()["seed"].nunique() < 80
    assert len(marl.tournament(*experiment, steps=10, seeds=80, out=tmp_path).to_frame()) == 80 * 11


@pytest.mark.parametrize("version", [1, 2])
def test_a_folder_of_each_format_opens_whole_and_stays_as_it_is(version, tmp_path):
    old = Path(__file__).parents[2] / "fixtures" / f"format-{version}" / "tournament"
    shutil.copytree(old, tmp_path, dirs_exist_ok=True)
    loaded = marl.Results.load(tmp_path)
    entrants = {"kind": marl.fixed([1, 0]), "mean": marl.fixed([0, 1])}
    again = marl.tournament(games.prisoners_dilemma(), entrants, steps=1, seeds=2)
    pd.testing.assert_frame_equal(loaded.rows, again.rows)
    table = loaded.cross_table()
    assert table.loc[["kind", "mean"], ["kind", "mean"]].to_numpy().tolist() == [[3, 0], [5, 1]]

    if version < store.VERSION:
        with pytest.raises(ValueError, match="loaded, but not resumed"), store.open_store(tmp_path):
            pass
    before, after = ({one.name: one.read_bytes() for one in at.iterdir()} for at in (old, tmp_path))
    assert before == after


def test_a_folder_is_read_as_it_is_beside_a_viewer(finished):
    with closing(sqlite3.connect(finished / "runs.sqlite")) as viewer:
        viewer.execute("SELECT * FROM rows").fetchone()
        before = {path: path.stat().st_mtime_ns for path in [finished, *finished.iterdir()]}
        assert len(marl.Results.load(finished).to_frame()) == 3 * 2 * 2
        assert before == {path: path.stat().st_mtime_ns for path in [finished, *finished.iterdir()]}


CODE = """
import dataclasses, typing
LIMIT = 3
class Part(typing.NamedTuple):
    size: int = 2
@dataclasses.dataclass
class Agent:
    rate: float = 0.5
    def act(self, state: int):
        return min(state + 1, LIMIT, Part().size)
pair = lambda seat: Agent(), lambda seat: 7
entrant = pair[0]
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("import", "# a comment\n\nimport", True),
        ("state + 1", "(state\n + 1)", True),
        ("seat: 7", "seat: 8", True),
        ("state + 1", "state - 1", False),
        ("LIMIT = 3", "LIMIT = 4", False),
        ("0.5", "0.6", False),
        ("Agent()", "Agent(1)", False),
    ],
)
def test_code_is_told_apart_by_what_it_says(old, new, is_same, tmp_path):
    found = []
    for number, code in enumerate([CODE, CODE.replace(old, new)]):
        (tmp_path / f"{number}.py").write_text(code)
        found.append(describe(runpy.run_path(tmp_path / f"{number}.py")["entrant"]))
    assert (found[0] == found[1]) == is_same


def test_a_description_is_the_same_in_every_python(tmp_path):
    """The digest is no right answer in itself, but Python 3.14 and 3.15 have to agree on it."""
    (tmp_path / "script.py").write_text(CODE)
    assert describe(runpy.run_path(tmp_path / "script.py")["entrant"]) == "<lambda> #3cb9b1b86468"


class Bonus(gymnasium.RewardWrapper):
    def __init__(self, env, late):
        super().__init__(env)
        self.late = late

    def reward(self, reward):
        return reward


def test_environments_are_told_apart_by_any_argument_but_not_by_their_past():
    def lake(late=0, scale=1, limit=900, **options):
        env = gymnasium.make("FrozenLake-v1", max_episode_steps=limit, **options)
        env = gymnasium.wrappers.TransformReward(Bonus(env, late), lambda reward: scale * reward)
        return games.live(env, discount=0.9)

    used = lake()
    marl.train(used, marl.random_play(), steps=20)
    others = [lake(late=1), lake(scale=2), lake(limit=901), lake(is_slippery=False)]
    assert describe(used) == describe(lake())
    assert len(set(map(describe, [used, *others]))) == 5


def test_a_cluster_of_one_thread_does_the_work_and_outlives_a_deadly_run():
    client = os.getpid()

    def elsewhere(seat):
        assert os.getpid() != client
        raise ValueError("it ran on the cluster")

    entrants = {"deadly": lambda seat: os._exit(1), "elsewhere": elsewhere}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
        joblib.parallel_config("dask"),
        pytest.raises(ValueError, match=r"(?s)deadly .* its process died.*it ran on the cluster"),
    ):
        marl.tournament(games.chicken(), entrants, steps=1, seeds=1, protocol="alone")
