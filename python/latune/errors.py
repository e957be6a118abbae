"""The exceptions that carry latune's messages."""


class Error(RuntimeError):
    """A call into latune failed. `status` is its latune_status."""

    status = 0


class ArgumentError(Error, ValueError):
    """An argument is wrong, or asks for something that latune does not do."""

    status = 1


class NoMemory(ArgumentError):
    """An array has no memory that latune can reach, as a meta tensor or a tracer has none."""


class CompileError(Error):
    """The default, or every point that could stand in for it, does not compile."""

    status = 4


class UnavailableError(Error):
    """A device, library or program is absent."""

    status = 8


class NotTunedError(Error):
    """A miss, under the policy "error"."""

    status = 10


class CheckError(Error):
    """The default fails the reference, or the data cannot tell a right candidate from a wrong one."""

    status = 13
