import csv
import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import games
import solvers
from games.catalog import CATALOG
from tests.oracles import policy_values, ragged_game

ROWS = [
    ["state", "a_firm", "u_firm", "a_rival", "u_rival", "to_state"],
    ["delta", "", "0.9", "", "0.9", ""],
    ["007", "low", "1.5", "NA", "-2", "NA"],
    ["007", "high", "3/10", "NA", "1234.5", "{007: 0.25, NA: 3/4}"],
    ["NA", "low", "0", "NA", "1e-3", ""],
    ["NA", "low", "-1", "né", "0", "NA: 0.5, (end): 0.5"],
]
EXPECTED = {
    ("007", "low", "NA"): [(1, "NA", (1.5, -2))],
    ("007", "high", "NA"): [(0.25, "007", (0.3, 1234.5)), (0.75, "NA", (0.3, 1234.5))],
    ("NA", "low", "NA"): [(1, None, (0, 0.001))],
    ("NA", "low", "né"): [(0.5, "NA", (-1, 0)), (0.5, None, (-1, 0))],
}


def text(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


def is_the_example(game):
    found = {key: game.outcomes_of(key[0], key[1:]) for key in EXPECTED}
    return (found, game.discount, game.states) == (EXPECTED, 0.9, ("007", "NA"))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "game.csv"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return games.load(path, **options)

    return load


VARIANTS = {
    "clean": text(),
    "tabs": text(delimiter="\t"),
    "semicolons and decimal commas": text(delimiter=";").replace(".", ","),
    "quoted decimal commas": text([[cell.replace(".", ",") for cell in row] for row in ROWS]),
    "byte-order mark and CRLF": "\ufeff" + text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "spaces": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "header case": text([[name.upper() for name in ROWS[0]], ["Delta", *ROWS[1][1:]], *ROWS[2:]]),
    "empty rows": text().replace("\n", "\n\n,,,\n"),
    "title": "The state of the market; 2027\n\n" + text(),
    "columns reordered": text([[row[n] for n in (5, 4, 1, 3, 0, 2)] for row in ROWS]),
    "notes and margins": text([["", *row, "note", ""] for row in ROWS]),
    "discount last": text([ROWS[0], *ROWS[2:], ROWS[1][:3]]),
    "percent and thousands": text().replace("0.25", "25%").replace("1234.5", '"1,234.5"'),
    "a filled discount row": text().replace("delta,,", "delta,-,"),
    "a Python dict": text().replace("{007: 0.25, NA", "{'007': 0.25, 'NA'"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it(variant, load):
    assert is_the_example(load(VARIANTS[variant]))


def test_a_column_for_each_next_state(load):
    phi = [["phi_007", "PHI_na"], ["", ""], ["0", "1"], ["1/4", "0.75"], ["", ""], ["", "0.5"]]
    content = text([row[:-1] + more for row, more in zip(ROWS, phi)])
    assert is_the_example(load(content, rest_ends=True))
    with pytest.raises(ValueError, match=r"row 6: .* sum to 0.5.*'\(end\): 0.5'.*rest_ends"):
        load(content)


def test_a_workbook_and_a_dataframe(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("model")
    for row in [["A title"], [], *ROWS]:
        sheet.append([float(cell) if cell in ("0.9", "1.5", "-2") else cell for cell in row])
    book.save(path := tmp_path / "game.xlsx")
    assert is_the_example(games.load(path))
    assert is_the_example(games.load(pd.DataFrame(ROWS[1:], columns=ROWS[0])))

    sheet["XFD999999"].number_format = "0%"  # a far cell takes no room as long as it is empty
    book.save(path)
    assert is_the_example(games.load(path))

    for cell, content, message in [
        ("F7", "#REF!", "cell F7 holds an error"),
        ("F7", "=A5", "cell F7"),
        ("F7", "nowhere", "row 7: "),
        ("XFD1000000", 1, "max_bytes"),
    ]:
        sheet[cell] = content
        book.save(path)
        with pytest.raises(ValueError, match=message):
            games.load(path)


def test_a_dataframe_keeps_its_numbers_as_labels():
    frame = pd.DataFrame(
        {"state": [1, 2], "a_me": [(0, 1), 5], "u_me": [1, 2], "to_state": [2, None]}
    )
    assert games.load(frame, discount=0.5).outcomes_of(1, [(0, 1)]) == [(1, 2, (1,))]
    with pytest.raises(ValueError, match="no row whose state is 'delta'"):
        games.load(frame)


def test_all_faulty_rows_are_reported_by_the_numbers_that_the_user_sees(load):
    rows = [
        ["Title"],
        [],
        *ROWS,
        ROWS[2],
        ["X", "a", "one", "b", "0", "Y"],
        ["X", "c", "0", "d", "0", "X: 1.2"],
        ["", "a", "0", "b", "0", "X: -1, NA: 2"],
        ["Z", "a", "0", "b", "0", "X: 0.5", "NA: 0.5"],
    ]
    with pytest.raises(ValueError, match="8 faults") as caught:
        load(text(rows))
    for expected in [
        "row 9: it is a duplicate of row 5",
        r"row 10: state 'X' is missing a row for \('a', 'd'\), \('c', 'b'\)",
        "row 10: to_state names the unknown state 'Y'",
        "row 10: u_firm: 'one' is not a number",
        "row 11: its probabilities sum to 1.2",
        "row 12: its state is empty",
        "row 12: -1 is not a probability",
        "row 13: it has more cells than the header",
    ]:
        assert re.search(expected, str(caught.value))


@pytest.mark.parametrize(
    ("chances", "is_rounding"),
    [
        ("0.333 0.333 0.333", True),
        ("0.33 0.33 0.33", True),
        ("0.167 0.167 0.667", True),
        ("0.3 0.3 0.3", False),
        ("0.5 0.3 0.19", False),
        ("0.999", False),
        ("0.5 0.499", False),
    ],
)
def test_rounding_is_normalised_and_nothing_else(chances, is_rounding, load):
    cell = ", ".join(f"{state}: {chance}" for state, chance in zip("abc", chances.split()))
    content = text(
        [["state", "a_1", "u_1", "to_state"], *([state, "go", 1, cell] for state in "abc")]
    )
    ending = load(content, discount=0.5, rest_ends=True).outcomes_of("a", ["go"])[-1]
    assert (ending[1] is not None) == is_rounding
    if is_rounding:
        assert solvers.solve(load(content, discount=0.5)).start_values == pytest.approx([2])
    else:
        with pytest.raises(ValueError, match="probabilities sum to"):
            load(content, discount=0.5)


@pytest.mark.parametrize(
    ("separator", "reward", "discount", "decimal", "expected"),
    [
        (",", "1.234", "0", None, 1.234),
        (";", "1,234", "0", None, 1.234),
        (";", "1.234", "0.5", None, 1.234),
        (";", "1.234", "0", None, None),
        (";", "1.234", "0,5", None, None),
        (",", "1.234", "0,5", None, None),
        (",", "1,234", "0.5", None, None),
        (";", "1.234", "0,5", ",", 1234),
        (",", "1,234", "0.5", ".", 1234),
    ],
)
def test_a_mark_that_may_be_of_thousands_is_never_guessed(
    separator, reward, discount, decimal, expected, load
):
    rows = [["state", "a_1", "u_1", "to_state"], ["delta", "", discount], ["s", "go", reward, ""]]
    if expected is None:
        with pytest.raises(ValueError, match=r"row 3: .*decimals or thousands"):
            load(text(rows, delimiter=separator))
    else:
        assert load(text(rows, delimiter=separator), decimal=decimal).expected_rewards == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (text(ROWS[:2]), "no rows"),
        (text().replace("u_rival", "u_other"), "each player needs"),
        (text().replace("a_rival", "a_firm"), "two columns a_firm"),
        (text().replace("to_state", "next"), "either a column to_state"),
        (text().replace("0.9,,0.9", "0.9,,0.8"), "row 2: the discount must be one number"),
        (text().replace("1.5", "nan"), "row 3: u_firm: 'nan' is not a number"),
        (text().replace("1.5", "1_5"), "'1_5' is not a number"),
        (text().replace("3/10", "3/0"), "'3/0' is not a number"),
        (text().replace("high", ""), "row 4: a_firm is empty"),
        (text().replace("007: 0.25", "NA: 0.25"), "row 4: it lists one next state twice"),
        (text() + "na,low,0,x,0,\n", "row 7: nothing leads to state 'na'; spell it 'NA'"),
        (text() + "NA.,low,0,x,0,\n", "row 7: nothing leads to state 'NA.'; spell it 'NA'"),
        (
            text([[*row, "note"] for row in ROWS]).replace("NA,note", 'NA,"cheap'),
            "row 3: a quote opens",
        ),
        ("state,a_1,u_1,to_state,note\ndelta,,0\ns,a,1,s: 0.7, t: 0.3\nt,a,1,", "row 3: .*runs on"),
        (
            "state\ta_1\tu_1\tto_state\ndelta\t\t0\ns\ta\t1.500\ns\tb\t1.200.000",
            "decimals or thousands",
        ),
        (text().encode("cp1252"), "save it as UTF-8"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(content, message, load):
    with pytest.raises(ValueError, match=message):
        load(content)


def test_options(load):
    assert is_the_example(load(text().encode("utf-16"), encoding="utf-16"))
    assert load(text(), discount=0.5).discount == 0.5
    with pytest.raises(ValueError, match="max_bytes=100"):
        load(text(), max_bytes=100)


def test_a_long_cell_loads_whatever_the_limit_of_the_csv_module(load):
    limit, label = csv.field_size_limit(), "s" * 300_000
    rows = [["state", "a_1", "u_1", "to_state"], [label, "go", 1, f"{label}: 0.5, (end): 0.5"]]
    assert load(text(rows), discount=0).states == (label,)
    assert csv.field_size_limit() == limit < len(label)


def test_ditto_marks_do_not_swallow_a_row(load):
    content = 'state,a_1,u_1,to_state,note\ns,a,1,s,cheap\ns,b,2,s,"\ns,c,3,s,"\n'
    with pytest.raises(ValueError, match="row 3: a quote opens"):
        load(content, discount=0)


def test_a_table_that_implies_an_absurd_number_of_rows_is_refused(load):
    header = ["state", *(f"{kind}_{player}" for kind in "au" for player in range(30)), "to_state"]
    with pytest.raises(ValueError, match=f"and {10**30 - 13:,} more"):
        load(text([header, *(["s", *[action] * 60, ""] for action in range(10))]), discount=0)


@given(
    st.lists(
        st.tuples(st.integers(0, 220), st.integers(0, 4), st.text(',;:"{}/.\n\0-e0 a', max_size=3)),
        min_size=1,
        max_size=4,
    )
)
def test_a_damaged_table_loads_or_gets_a_clear_error(load, edits):
    content = text()
    for place, length, new in edits:
        content = content[:place] + new + content[place + length :]
    try:
        load(content)
    except ValueError as error:
        assert re.search(r"row \d|column|header|discount", str(error))  # noqa: PT017


def values_under_uniform_play(game):
    return solvers.evaluate(game, list(map(game.policy, range(game.n_players)))).values


@pytest.mark.parametrize("extension", ["csv", "npz"])
@pytest.mark.parametrize("name", CATALOG)
def test_each_catalog_game_comes_back(name, extension, tmp_path):
    game = CATALOG[name]()
    games.save(game, tmp_path / f"game.{extension}")
    back = games.load(tmp_path / f"game.{extension}")
    assert list(back.states) == [
        state if extension == "npz" else str(state) for state in game.states
    ]
    assert (back.initial, back.discount) == (pytest.approx(game.initial, abs=1e-15), game.discount)
    assert values_under_uniform_play(back) == pytest.approx(
        values_under_uniform_play(game), abs=1e-9, rel=1e-11
    )
    if game.n_players == 1 or game.is_zero_sum:
        assert solvers.solve(back).values == pytest.approx(solvers.solve(game).values, abs=1e-8)


AWKWARD = [
    "=1+1",
    "'=2",
    "@x",
    "-1+1",
    "-1",
    "+",
    "007",
    "NA",
    "a: 0.5, b",
    "'q'",
    '"',
    "{x}",
    "delta",
    "two\nlines",
    "1;2",
    "né",
]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx"])
def test_awkward_labels_stay_text_and_come_back(extension, tmp_path):
    n, path = len(AWKWARD), tmp_path / f"game.{extension}"
    moves = np.stack([np.eye(n), np.random.default_rng(0).dirichlet(np.ones(n), n)], axis=1)
    game = games.mdp(
        np.arange(2.0 * n).reshape(n, 2), moves, discount=0.5, states=AWKWARD, actions=AWKWARD[:2]
    )
    games.save(replace(game, players=["=me"]), path)
    back = games.load(path)
    assert (back.states, back.actions, back.players) == (game.states, game.actions, ("=me",))
    assert values_under_uniform_play(back) == pytest.approx(values_under_uniform_play(game))

    solvers.solve(back).save(solved := tmp_path / f"solved.{extension}")
    for written in (path, solved):
        if extension == "xlsx":
            assert not [
                cell
                for row in openpyxl.load_workbook(written).active
                for cell in row
                if cell.data_type == "f"
            ]
        else:
            cells = (
                pd.read_csv(written, sep="," if extension == "csv" else "\t", dtype=str)
                .stack()
                .dropna()
            )
            assert {cell for cell in cells if cell[0] in "=+-@"} == {"-1"}


def test_a_ragged_game_of_three_players_comes_back_from_shuffled_rows():
    game = ragged_game(0, 3)
    back = games.load(games.to_frame(game).sample(frac=1, random_state=0))
    policies = [dict(game.policy(player)) for player in range(3)]
    order = [back.index(state) for state in game.states]
    assert policy_values(back, policies)[:, order] == pytest.approx(policy_values(game, policies))


def test_labels_that_a_table_would_merge_are_refused_and_the_old_file_stays(tmp_path):
    path = tmp_path / "game.csv"
    path.write_text("precious")
    with pytest.raises(ValueError, match="lists '1' more than once"):
        games.save(games.mdp([[0], [0]], np.eye(2)[:, None], discount=0, states=[1, "1"]), path)
    with pytest.raises(ValueError, match="limits of XLSX"):
        games.save(
            games.mdp([[0]], [[[1]]], discount=0, states=["x" * 40_000]), tmp_path / "long.xlsx"
        )
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("game.csv", "precious")]


def test_a_workbooks_true_numbers_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["state", "a_1", "u_1", "to_state"],
        ["s", "a", 1.125, "s: 0,5; (end): 0,5"],
        [None, "b", 2],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("D2:D3")
    book.save(tmp_path / "game.xlsx")
    for decimal in (None, ","):
        game = games.load(tmp_path / "game.xlsx", discount=0.5, decimal=decimal)
        assert (game.outcomes_of("s", "a")[0], game.outcomes_of("s", "b")[0]) == (
            (0.5, "s", (1.125,)),
            (0.5, "s", (2,)),
        )


def test_a_frame_keeps_a_games_labels():
    game = games.windy_gridworld()
    assert games.load(games.to_frame(game)).states == game.states


@given(
    st.sampled_from(["Total", "SUM:", "Summe", "all rows"]), st.integers(2, 6), st.integers(-9, 9)
)
def test_a_row_of_totals_is_no_state(load, label, place, total):
    rows = [*ROWS[:place], [label, "", total, "", total, ""], *ROWS[place:]]
    with pytest.raises(ValueError, match=f"row {place + 1}: '{label}' looks like a summary"):
        load(text(rows))


def test_a_misspelt_state_is_not_excused_by_its_initial_chance_of_0(load):
    content = "state,a_1,u_1,to_state,initial\nnew,go,1,worn,1\nWorn,go,1,worn,0\nworn,sell,2,,"
    with pytest.raises(ValueError, match="row 3: nothing leads to state 'Worn'; spell it 'worn'"):
        load(content, discount=0)
    assert load(content + "0", discount=0).states == ("new", "Worn", "worn")


def test_a_state_of_that_name_comes_back(tmp_path):
    game = games.mdp([[1], [2]], [[[0, 1]], [[0, 1]]], discount=0.5, states=["total", "rest"])
    games.save(game, tmp_path / "game.csv")
    assert games.load(tmp_path / "game.csv").states == game.states


@pytest.mark.parametrize(
    "name", ["probability", "Prob.", "p", "P(next)", "discount", "intial", "done"]
)
def test_a_column_that_would_change_the_game_is_not_ignored(name, load):
    def with_column(heading):
        return text([[*ROWS[0], heading], ROWS[1], *([*row, 0.5] for row in ROWS[2:])])

    with pytest.raises(ValueError, match="would be ignored"):
        load(with_column(name))
    assert is_the_example(load(with_column(f"note {name}")))
    assert is_the_example(load(with_column("price")))


def test_a_formula_counts_only_with_its_result(tmp_path):
    path = tmp_path / "game.xlsx"

    def load(*result):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["state", "a_me", "u_me", "to_state", "note"])
            sheet.write_row(1, 0, ["s", "go"])
            sheet.write_formula("C2", "=2+3", None, *result)
            for outside in ("E2", "G1", "G3", "A9"):
                sheet.write_formula(outside, "=1/0", None, "#DIV/0!")
            book.add_worksheet().write_formula("A1", "=1+1")
        return games.load(path, discount=0)

    assert load(5).expected_rewards == 5
    with pytest.raises(ValueError, match=r"row 2: cell C2 .* never calculated"):
        load()
