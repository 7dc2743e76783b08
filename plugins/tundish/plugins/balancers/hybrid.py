"""Undersampling and oversampling together."""

from tundish.plugins.balancers.cluster_smote import ClusterSmote
from tundish.plugins.balancers.key_rule import KeyRule
from tundish.plugins.balancers.sizing import TwoWayResampler


class Hybrid(TwoWayResampler, KeyRule, ClusterSmote):
    """Shrink the largest class by key rules and grow the others by cluster SMOTE."""

    name = "hybrid"
