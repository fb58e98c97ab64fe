import os
import subprocess
import sys

import pytest

import games
from games.formats.files import replacing

KILLED = """
import os, sys
from games.formats.files import replacing
with replacing(sys.argv[1]):
    os._exit(1)
"""
DISK_FULL = """
import resource, signal, sys, games
game = games.random_game(int(sys.argv[2]))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
try:
    games.save(game, sys.argv[1])
except OSError as error:
    print(error)
"""


def test_the_next_save_removes_a_killed_ones_draft_but_no_running_ones(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "lost.csv"])
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "slow.csv"):
        games.save(games.chicken(), tmp_path / "game.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.csv", "slow.csv"]


@pytest.mark.skipif(os.name == "nt", reason="no limit on a file's size")
@pytest.mark.parametrize("states", ["1", "200"])
def test_a_workbook_that_cannot_be_written_gives_one_error(states, tmp_path):
    command = [sys.executable, "-B", "-c", DISK_FULL, tmp_path / "game.xlsx", states]
    done = subprocess.run(command, capture_output=True, text=True)
    assert ("game.xlsx" in done.stdout, done.stderr, list(tmp_path.iterdir())) == (True, "", [])
