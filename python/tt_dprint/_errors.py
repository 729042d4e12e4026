"""The library's failures as exceptions."""


class Error(Exception):
    """Any failure of the library. The text is the library's message."""


class UsageError(Error, ValueError):
    """A filter or an argument is wrong, or a file cannot be opened."""


class CaptureError(Error):
    """A capture is cut short, damaged or too new. It is raised after all the records that could be read."""


class CaptureGrowingError(CaptureError):
    """A capture has no end yet, because its server is still writing it."""


# By enum dprint_status, whose numbers are fixed.
_CLASSES = {1: UsageError, 2: CaptureError, 6: CaptureGrowingError}


def from_status(status: int, message: bytes) -> Error:
    return _CLASSES.get(status, Error)(message.decode(errors="replace"))
