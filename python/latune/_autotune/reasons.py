"""Why a candidate failed, in words that may be stored: they quote no data and no source."""

from .._code import is_tritons


def reason_of(exception: BaseException) -> str:
    """Triton wraps an error in one for each kernel that it was calling, with their lines."""
    while hasattr(exception, "error_message") and is_tritons(type(exception.__cause__)):
        exception = exception.__cause__ or exception
    name = type(exception).__name__
    if name == "OutOfResources":
        return str(exception).partition(". ")[0]
    message = getattr(exception, "error_message", None) if is_tritons(type(exception)) else None
    message = message or (hasattr(exception, "node") and exception.__cause__)
    return f"{name}: {str(message).strip().splitlines()[0]}" if message else f"it raised {name}"
