"""texmem_args. Each texture becomes an array in the source, which textures.cuh samples."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ArgumentError

ADDRESS_MODES = "clamp", "border", "wrap", "mirror"


class Texture:
    def __init__(self, name: str, given: Any) -> None:
        settings = given if isinstance(given, Mapping) else {"array": given}
        self.name, self.symbol = name, f"latune_texels_of_{name}"
        self.array = np.ascontiguousarray(settings.get("array"))
        self.is_normalized = bool(settings.get("normalized_coordinates"))
        filtering, modes = settings.get("filter_mode") or "point", settings.get("address_mode")
        self.is_linear = filtering == "linear"
        modes = [*modes, None, None][:2] if isinstance(modes, list | tuple) else [modes] * 2
        self.modes = [self.mode_for(mode or "clamp") for mode in modes]
        if self.array.ndim != 2:
            raise ArgumentError(f"in texmem_args, {name} needs an array of two dimensions")
        if filtering not in ("point", "linear"):
            raise ArgumentError(f"the filter_mode {filtering!r} is not point or linear")

    def mode_for(self, mode: str) -> str:
        """The hardware wraps and mirrors only normalized coordinates."""
        if mode not in ADDRESS_MODES:
            raise ArgumentError(
                f"the address_mode {mode!r} is not one of {', '.join(ADDRESS_MODES)}"
            )
        return mode if self.is_normalized or mode == "border" else "clamp"

    def declared_in(self, text: str) -> str:
        height, width = self.array.shape
        modes = ", ".join(f"latune_{mode}" for mode in self.modes)
        settings = f"{width}, {height}, {modes}, {self.is_linear:d}, {self.is_normalized:d}"
        text, count = re.subn(
            r"(?:static\s+)?\btexture\s*<\s*([\w ]+?)\s*,\s*(?:2|cudaTextureType2D)\s*"
            rf"(?:,\s*cudaReadModeElementType\s*)?>\s*{re.escape(self.name)}\s*;",
            rf"LATUNE_TEXTURE({self.name}, \1, {settings});",
            text,
        )
        if not count:
            raise ArgumentError(
                f"texmem_args has {self.name}, and the source has no texture<TYPE, 2> {self.name}"
            )
        return text


def sampling_code() -> str:
    return Path(__file__).with_suffix(".cuh").read_text()
