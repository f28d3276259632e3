"""What the package raises and warns of."""


class Error(Exception):
    """nestprof could not do what was asked; the message says why."""


class ProfileNotFoundError(Error, FileNotFoundError):
    """There is no such file or run directory."""


class ProfileWarning(UserWarning):
    """Something to know before trusting a profile, such as that its run was killed."""
