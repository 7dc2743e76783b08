import pytest
from tundish_mahalanobis import tundish_plugins

from tundish.testing import check_plugin


@pytest.mark.parametrize("plugin", tundish_plugins())
def test_the_contract_is_kept(plugin):
    check_plugin(plugin)
