import pytest

import games
import solvers
from games.formats.tables.state_values import read_values


def test_a_solutions_table_gives_its_values_back(tmp_path):
    solution = solvers.solve(game := games.soccer(2, 3))
    for name in ("values.csv", "values.xlsx"):
        solution.save(tmp_path / name)
        assert read_values(tmp_path / name, game) == pytest.approx(solution.values)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("state,value\n0,1", "needs one column each of .*player"),
        ("state,player,value\n7,0,1", "row 2: the game has no state '7'"),
        ("state,player,value\n0,me,1", "row 2: the player must be one of"),
        ("state,player,value\n0,0,much", "row 2: .*'much'"),
        ("state,player,value\n0,0,1\n0,1,1\n0,0,2", "row 4: an earlier row"),
        ("state,player,value\n0,0,1", "row 2: state '0' needs a row for each player"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, rows, message):
    (tmp_path / "values.csv").write_text(rows)
    with pytest.raises(ValueError, match=message):
        read_values(tmp_path / "values.csv", games.chicken())
