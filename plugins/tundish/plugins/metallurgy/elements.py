"""The elements of commercial and research alloys."""

import re

import numpy as np

from tundish.contracts.format import Mask, Positions
from tundish.contracts.values import Floats, Group

_MASSES = """
    H 1.008 Li 6.94 Be 9.012 B 10.81 C 12.011 N 14.007 O 15.999 Na 22.99 Mg 24.305 Al 26.982
    Si 28.085 P 30.974 S 32.06 Ca 40.078 Sc 44.956 Ti 47.867 V 50.942 Cr 51.996 Mn 54.938
    Fe 55.845 Co 58.933 Ni 58.693 Cu 63.546 Zn 65.38 Ga 69.723 Ge 72.63 As 74.922 Se 78.971
    Sr 87.62 Y 88.906 Zr 91.224 Nb 92.906 Mo 95.95 Ru 101.07 Rh 102.91 Pd 106.42 Ag 107.87
    Cd 112.41 In 114.82 Sn 118.71 Sb 121.76 Te 127.6 Ba 137.33 La 138.91 Ce 140.12 Pr 140.91
    Nd 144.24 Sm 150.36 Eu 151.96 Gd 157.25 Tb 158.93 Dy 162.5 Ho 164.93 Er 167.26 Yb 173.05
    Hf 178.49 Ta 180.95 W 183.84 Re 186.21 Ir 192.22 Pt 195.08 Au 196.97 Pb 207.2 Bi 208.98
    Tm 168.93 Lu 174.97 Os 190.23 Hg 200.59 Tl 204.38 Th 232.04 U 238.03
"""
ATOMIC_MASSES = {symbol: float(mass) for symbol, mass in re.findall(r"(\w+) (\S+)", _MASSES)}
BASE_METALS = ("Al", "Mg", "Fe", "Cu", "Ti", "Ni", "Zn", "Co", "Sn", "Pb", "Zr")
# The lanthanides weigh 139 to 175.
# "RE", for mixed rare earths, lands in the column of rhenium, which light alloys never hold.
RARE_EARTHS = ("Sc", "Y", "Re", *(one for one, mass in ATOMIC_MASSES.items() if 138 < mass < 176))
MAJORITY = 50
NEARLY_ALL = 90


def amounts(composition: Group) -> tuple[list[str], Floats]:
    """The elements that the table has, and a line of amounts for each. NaN is not stated."""
    names = [name for name in composition if name in ATOMIC_MASSES]
    lines = np.array([composition[name].middle for name in names])
    return names, lines.reshape(len(names), composition.rows)


def lists_base(lines: Floats) -> Mask:
    """Where the base metal seems to be among the stated elements."""
    return np.asarray((largest(lines)[1] >= MAJORITY) | (np.nansum(lines, axis=0) >= NEARLY_ALL))


def largest(lines: Floats) -> tuple[Positions, Floats]:
    """Each row's largest element and its amount, or -1 and 0 where there is none."""
    padded = np.vstack([np.zeros(lines.shape[1]), np.nan_to_num(lines)])
    return padded.argmax(axis=0) - 1, padded.max(axis=0)
