"""The file that `log` asks for."""

import contextlib
import logging
import re
from collections.abc import Iterator
from datetime import datetime

from .._context import logger


@contextlib.contextmanager
def log_file(kernel_name: str, level: int | str | None) -> Iterator[None]:
    """Meanwhile latune's messages from `level` up also go to a file in the working directory."""
    if not level:
        yield
        return
    stem = re.sub(r"\W+", "_", kernel_name)
    handler = logging.FileHandler(f"{stem}{datetime.now():%Y%m%d-%H:%M:%S}.log", encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    usual = [] if logger.hasHandlers() or not logging.lastResort else [logging.lastResort]
    before = logger.level
    try:
        logger.setLevel(level)
        for each in handler, *usual:
            logger.addHandler(each)
        yield
    finally:
        for each in handler, *usual:
            logger.removeHandler(each)
        logger.setLevel(before)
        handler.close()
