import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyArrow

import games
import marl
from marl.reporting.curves import new_figure, plot_curves


def arrows(ax):
    """The direction, as (down, right), of the arrow in each cell."""
    found = {}
    for arrow in ax.findobj(FancyArrow):
        tip, cell = arrow.get_xy()[0][::-1], arrow.get_xy().mean(axis=0)[::-1].round()
        found[tuple(cell)] = tuple(np.sign((tip - cell).round(6)))
    return found


def test_a_grid_shows_each_state_in_its_cell():
    game = games.windy_gridworld()
    values = [10 * row + column for row, column in game.states]
    ax = marl.plot_grid(
        game, lambda cell: "NE" if cell[0] else "S", values, ax=new_figure().axes[0]
    )
    image = ax.images[0].get_array()
    assert image[2, 5] == 25
    assert image.mask[3, 7]
    assert (arrows(ax)[2, 5], arrows(ax)[0, 5]) == ((-1, 1), (1, 0))


def test_the_pitch_shows_the_slice_asked_for(soccer):
    options = {"opponent": (0, 0), "has_ball": False, "ax": new_figure().axes[0]}
    ax = marl.plot_pitch(soccer, soccer.policy(1, lambda _: "W"), np.arange(760), **options)
    assert ax.images[0].get_array()[2, 3] == soccer.index(((0, 0), (2, 3), 0))
    assert len(arrows(ax)) == 19
    assert set(arrows(ax).values()) == {(0, -1)}


def test_what_cannot_be_drawn_is_named(soccer):
    with pytest.raises(ValueError, match=r"needs \(row, column\) states"):
        marl.plot_grid(soccer)
    with pytest.raises(ValueError, match="opponent must be"):
        marl.plot_pitch(soccer, opponent=(9, 9))


@pytest.mark.parametrize(("places", "math"), [([1, 1000], True), (["$a$", "$b$"], False)])
def test_ticks_are_math_on_a_logarithmic_axis_and_text_for_names(places, math):
    frame = pd.DataFrame({"entrant": "Q", "seed": 0, "steps": places, "value": [1.0, 2.0]})
    ax = plot_curves(frame, "value", ax=new_figure().axes[0])
    if math:
        ax.set_xscale("log")
    assert {tick.get_parse_math() for tick in ax.get_xticklabels()} == {math}
