"""What a user can mend. Each message is one line: the cause, the place and the remedy."""


class StylometryError(ValueError):
    """A run failed for a reason that the user can mend."""


class UsageError(StylometryError):
    """The call itself is wrong: an unknown name, or options that contradict each other."""
