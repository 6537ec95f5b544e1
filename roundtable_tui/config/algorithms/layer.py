"""One algorithm definition in a chain of `extends`, with the place where it was written."""

from dataclasses import dataclass
from typing import Any

from roundtable_tui.config.algorithms.schema import Definition, load_presets
from roundtable_tui.config.yaml.document import Document, KeyPath
from roundtable_tui.consensus.algorithm import find_name
from roundtable_tui.errors import InputError, suggest_name


@dataclass(frozen=True)
class Layer:
    """A definition and its position in a document. Methods take keys relative to the definition."""

    definition: Definition
    document: Document
    key_path: KeyPath
    is_built_in: bool = False

    def get(self, keys: KeyPath) -> Any:
        """Return the unvalidated data under these keys, or None."""
        return self.document.get((*self.key_path, *keys))

    def locate(self, keys: KeyPath) -> str:
        """Return the `file:line` of these keys."""
        return self.document.locate((*self.key_path, *keys))

    def error_at(self, keys: KeyPath, message: str) -> InputError:
        return self.document.error_at((*self.key_path, *keys), message)

    def find_preset(self, section: str, name: str, keys: KeyPath) -> dict[str, Any]:
        """Look up a name in one section of presets.yaml. An unknown one is reported at `keys`."""
        presets: dict[str, dict[str, Any]] = load_presets()[section]
        if preset_name := find_name(name, presets):
            return presets[preset_name]
        # `N_unresolved_in_row` stands for any count, so suggest a form that can be typed.
        choices = [preset_name.replace("N_", "3_") for preset_name in presets]
        raise self.error_at(keys, f"unknown {keys[-1]} '{name}'. {suggest_name(name, choices)}")

    def find_rule_preset(self, section: str, name: str) -> dict[str, Any]:
        """Look up the preset named by a section's `rule`, which may be spelt `rule_name`."""
        key = "rule_name" if self.get((section, "rule")) is None else "rule"
        return self.find_preset(section, name, (section, key))
