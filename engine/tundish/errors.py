"""The errors that users see. Each message names the file, the place and the cause."""


class TundishError(Exception):
    """The run could not be done. The command line prints the message and exits with 2."""


class RulesetError(TundishError):
    """A ruleset has mistakes. The message lists all of them."""


class DataFailedError(Exception):
    """The run was done and the data failed it."""
