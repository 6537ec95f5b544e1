"""Copy the docstrings of a model's fields into its JSON Schema, for editors to show."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict

from roundtable_tui.config.yaml.validate import accepted_keys
from roundtable_tui.frozen import Frozen


def add_field_descriptions(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Use each field's docstring as its description, including those of inherited fields.

    pydantic's `use_attribute_docstrings` does the same, but parses the source at every start.
    """
    for model_class in reversed(model.__mro__):
        if issubclass(model_class, DocumentedModel):
            for name, docstring in _read_field_docstrings(model_class).items():
                key = accepted_keys(name, model.model_fields[name])[0]
                schema["properties"][key]["description"] = docstring


def _read_field_docstrings(model_class: type) -> dict[str, str]:
    [class_definition] = ast.parse(inspect.getsource(model_class)).body
    docstrings = {}
    for statements in pairwise(ast.iter_child_nodes(class_definition)):
        match statements:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docstrings[name] = inspect.cleandoc(text)
    return docstrings


class DocumentedModel(Frozen):
    """A model whose field docstrings become descriptions in its JSON Schema."""

    model_config = ConfigDict(json_schema_extra=add_field_descriptions)
