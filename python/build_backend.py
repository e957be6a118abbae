"""scikit-build-core, which also gets CUDA's headers from NVIDIA's wheels where there is no toolkit."""

import shutil
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    build_wheel,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    parts = [] if shutil.which("nvcc") else ["runtime", "crt", "nvrtc", "cupti"]
    headers = [f"nvidia-cuda-{part}==13.0.*" for part in parts]
    return [*build.get_requires_for_build_wheel(config_settings), *headers]
