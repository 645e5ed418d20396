"""Layout numbers shared by the matplotlib picture and the browser's (see `js/rules.js`).

A length is in letters, which is to say in multiples of the font's size.
"""

import math
from typing import NamedTuple


class Rules(NamedTuple):
    lead: float = 0.01  # fraction of the time axis before 0, so the y axis hides nothing at 0
    spare: float = 1 / 60  # margin above and below the rows, as a fraction of their height
    roomy: int = 40  # the most rows in view that leave room for arrivals
    labelled_row: float = 1  # a row this tall gets a label of its own
    time_tick: float = 5  # the least distance between ticks
    value_tick: float = 1.8
    most_ticks: int = 6  # on an upright axis
    tick_steps: tuple[int, ...] = (1, 2, 5, 10)
    thousands: int = 5000  # an axis longer than this counts in "k"
    tallest_row: float = 2.4  # bars in taller rows get no thicker
    mark: float = 0.3  # a mark's radius
    small_mark: float = 0.22  # in a row that is under a letter tall
    crowded_marks: float = 5  # spacing of marks, in radii, when rows are thinner than a mark
    shortest_wait: float = 2e-3  # seconds
    window_opacity: float = 0.2
    key_opacity: float = 0.33  # of the window's sample in the legend


RULES = Rules()


def ticks(low: float, high: float, most: float, least: float = 0) -> list[float]:
    """About `most` round numbers or fewer, at least `least` apart."""
    rough = max((high - low) / max(most, 1.5), least)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * next((times for times in RULES.tick_steps if times * unit >= rough), 10)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def upright_ticks(low: float, high: float, height: float, rows: int) -> tuple[list[float], bool]:
    """The ticks of an axis `height` letters tall, and whether each of its `rows` has one."""
    every = rows > 0 and height / (high - low) >= RULES.labelled_row
    most = high - low + 1 if every else min(RULES.most_ticks, height / RULES.value_tick)
    found = ticks(low, high, most, least=1 if rows or high - low >= 2 else 0)
    return [value for value in found if 0 <= value < (rows or math.inf)], every


def tick_label(value: float, span: float) -> str:
    return f"{value / 1000:,g}k" if value >= 1000 and span > RULES.thousands else f"{value:,g}"


def mark_sizes(pitch: float, style: str) -> tuple[float, float]:
    """For rows `pitch` apart: a mark's radius, and the size of a grid cell that shows one mark."""
    radius = RULES.mark if pitch > 1 else RULES.small_mark
    crowded = pitch < 2 * radius and style != "arrives"
    return radius, radius * (RULES.crowded_marks if crowded else 1)
