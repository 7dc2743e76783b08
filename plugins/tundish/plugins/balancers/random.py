"""The baseline that the other balancers are measured against."""

from tundish.plugins.balancers.sizing import TwoWayResampler


class Random(TwoWayResampler):
    """Drop rows of the largest class at random, and repeat rows of the others at random."""

    name = "random"
