"""Compile the kernel while the wheel is built. Without a compiler, the wheel goes without it."""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

_FLAGS = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno"]
_FLAGS += [] if sys.platform == "win32" else ["-fvisibility=hidden", "-fno-wrapv"]


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        built = _compile(Path(self.root, "kernel"), self._folder.name)
        if not built.exists():
            self.app.display_warning("The kernel was not compiled: ONNX Runtime will answer.")
        elif version == "editable":
            target = Path(self.root, "src", "readspan", built.name)
            target.unlink(missing_ok=True)  # A running process may have it mapped.
            shutil.copy(built, target)
        else:
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
            build_data["force_include"][str(built)] = f"readspan/{built.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()


def _compile(sources: Path, folder: str) -> Path:
    extension = Extension(
        "_kernel",
        sorted(map(str, sources.glob("*.c"))),
        extra_compile_args=_FLAGS,
        libraries=[] if sys.platform == "win32" else ["m"],
        py_limited_api=True,
        optional=True,
    )
    command: Any = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = folder
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath("_kernel"))
