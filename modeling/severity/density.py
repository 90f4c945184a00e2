"""How thickly crashes lie around a place, which tells a town's streets from an empty road."""

import numpy as np

from modeling.arrays import Floats, Ints

CELL_DEGREES = np.array([0.02, 0.1, 0.4])
"""About 2, 11 and 44 km."""

# Each size is counted on three staggered grids, so that a cell's edge matters less.
_SHIFTS = np.array([0, 1 / 3, 2 / 3])
_SPAN = 2**16


class CrashDensity:
    """For rows of latitude and longitude, a count of the training crashes nearby at each scale."""

    def fit_transform(self, places: Floats) -> Floats:
        """A training row does not count itself, as a new one will not."""
        self.cells_, self.counts_ = np.unique(_cells(places[_known(places)]), return_counts=True)
        return self.transform(places) - 1

    def transform(self, places: Floats) -> Floats:
        known = _known(places)
        densities = np.full((len(places), len(CELL_DEGREES)), np.nan)
        if len(self.cells_):
            cells = _cells(places[known])
            found = np.searchsorted(self.cells_, cells).clip(max=len(self.cells_) - 1)
            densities[known] = (self.counts_[found] * (self.cells_[found] == cells)).mean(axis=2)
        return densities


def _known(places: Floats) -> Ints:
    return np.flatnonzero((np.abs(places) <= (90, 360)).all(axis=1))


def _cells(places: Floats) -> Ints:
    """A number for each row's cell, by size and shift."""
    north, east = places[:, 0], places[:, 1] * np.cos(np.radians(places[:, 0]))
    cells = np.arange(CELL_DEGREES.size * _SHIFTS.size).reshape(1, CELL_DEGREES.size, -1)
    for axis in (north, east):
        steps = np.floor(axis[:, None, None] / CELL_DEGREES[:, None] + _SHIFTS).astype(np.intp)
        cells = cells * _SPAN + steps % _SPAN
    return cells
