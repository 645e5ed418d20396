"""Ships pact_lesson/control as `pact_control`. A symbolic link would not survive Windows."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        in_sdist = Path(self.root, "pact_control")
        source = in_sdist if in_sdist.is_dir() else Path(self.root).parent / "pact_lesson/control"
        build_data["force_include"][str(source)] = "pact_control"
