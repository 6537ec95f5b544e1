"""JSON Schemas made from the models, so that editors complete and check the files.

`python -m roundtable_tui.config.schemas FOLDER` writes them to a folder.
"""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from roundtable_tui.config.algorithms.schema import AlgorithmFile
from roundtable_tui.config.constitution.load import ConstitutionFile
from roundtable_tui.config.scenario import ScenarioFile
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import write_file
from roundtable_tui.config.yaml.validate import spellings

_MODELS: dict[str, type[BaseModel]] = {
    "algorithm": AlgorithmFile,
    "constitution": ConstitutionFile,
    "scenario": ScenarioFile,
    "settings": Settings,
}


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """Lists every spelling of a key, where pydantic would list only the first."""
        result = super().model_schema(schema)
        for name, field in schema["cls"].model_fields.items():
            usual, *others = spellings(name, field)
            for other in others:
                result["properties"][other] = dict(result["properties"][usual])
            if others and usual in result.get("required", ()):
                result["required"].remove(usual)
                result["anyOf"] = [{"required": [key]} for key in (usual, *others)]
        return result


def write_schemas(folder: Path) -> dict[str, Path]:
    """The file for each kind: algorithm, constitution, scenario and settings."""
    paths = {kind: folder / f"{kind}.schema.json" for kind in _MODELS}
    for kind, model in _MODELS.items():
        schema = model.model_json_schema(schema_generator=_ForEditors)
        schema = {"$schema": _ForEditors.schema_dialect, **schema, "title": f"Roundtable {kind}"}
        write_file(paths[kind], f"{json.dumps(schema, indent=2)}\n".encode())
    return paths


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
