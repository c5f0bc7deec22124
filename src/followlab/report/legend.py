"""Each model's label and colour, the same in every figure, table and sentence."""

import colorsys
import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from followlab.learning.algorithm import Algorithm

PALETTE = ("#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#009E73")  # safe for colour blindness
INK, GREY, FAINT = "#1c2430", "#8a929e", "#e8ebef"


class Entry(NamedTuple):
    label: str
    colour: str


class Legend(dict[str, Entry]):
    """By a model's name. The row `recorded` of a table stands for the recorded followers."""

    @classmethod
    def of(cls, models: Mapping[str, Algorithm]) -> "Legend":
        legend = cls(recorded=Entry("Recorded", INK))
        for name, model in models.items():
            legend[name] = Entry(model.label or name, model.colour or legend[name].colour)
        return legend

    def __missing__(self, name: str) -> Entry:
        """A colour that follows from the name stays the same whatever else is drawn."""
        rgb = colorsys.hls_to_rgb(zlib.crc32(name.encode()) / 2**32, 0.3, 0.8)
        return Entry(name, "#" + bytes(round(255 * part) for part in rgb).hex())

    def labels(self, names: Iterable[str]) -> list[str]:
        """Each once, in their order."""
        return [self[name].label for name in dict.fromkeys(names)]
