"""Axes whose ticks stand where a chapter chooses."""

from collections.abc import Iterable

from priorlab import widgets as w


def ticks_at(values: Iterable[float], unit: str = "") -> list[tuple[float, str]]:
    return [(value, w.number(value) + unit) for value in values]


def powers_of_ten(powers: Iterable[int]) -> list[tuple[float, str]]:
    return ticks_at(10.0**power for power in powers)


def angle_axis(label: str) -> w.Axis:
    return w.Axis(label, -90, 90, ticks=ticks_at(range(-90, 91, 45), "°"))


def face_axis(label: str = "face") -> w.Axis:
    """The six faces of a die."""
    return w.Axis(label, 0.4, 6.6, ticks=ticks_at(range(1, 7)))
