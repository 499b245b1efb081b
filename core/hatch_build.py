"""Packs the Skill, whose one source lies outside this folder, into the sdist and the wheel."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackSkill(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        # An sdist holds it already, and an editable install reads it where it is.
        if version != "editable" and not (root / "src/memorax/skill").is_dir():
            target = "src/memorax/skill" if self.target_name == "sdist" else "memorax/skill"
            build_data["force_include"][str(root.parent / "skill")] = target
