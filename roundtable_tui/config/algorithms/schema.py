"""What an algorithm's file may say, before its presets and `extends` are resolved."""

import ast
import inspect
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field

from roundtable_tui.config.yaml.document import read_document
from roundtable_tui.config.yaml.validate import spellings
from roundtable_tui.consensus.algorithm import Action
from roundtable_tui.consensus.facts import Frozen, Policy, Severity
from roundtable_tui.consensus.threshold import NAMED_THRESHOLDS, parse_threshold
from roundtable_tui.errors import suggest_name

TRIGGER_WITH_COUNT = re.compile(r"([1-9][0-9]?)_unresolved_in_(?:a_)?row")
OBJECTS = re.compile(r"if[ _-](.+?)(?:[ _-]panel)?[ _-]objects", re.IGNORECASE)


@cache
def presets() -> dict[str, dict[str, Any]]:
    data: dict[str, dict[str, Any]] = read_document(Path(__file__).with_name("presets.yaml")).data
    return data


def _offering(section: str) -> Any:
    """Lets an editor complete the names of the presets."""
    return lambda schema: schema.update(examples=list(presets()[section]))


def _threshold(value: object) -> str:
    try:
        return parse_threshold(value)
    except ValueError as error:
        nearest = suggest_name(str(value), NAMED_THRESHOLDS)
        hint = f"{nearest} Or " if nearest.endswith("?") else "Instead, "
        raise ValueError(f"'{value}' is not a threshold. {hint}{error}") from None


def _timeout(value: object) -> int:
    text = str(value).strip().lower()
    if text in ("immediate", "immediately"):
        return 0
    if found := re.fullmatch(r"([0-9]{1,2})(?:[ _-]?rounds?)?", text):
        return int(found[1])
    raise ValueError(f"'{value}' is not a timeout. Write 'immediate', '1_round' or '2_rounds'.")


_Threshold = Annotated[str, BeforeValidator(_threshold, json_schema_input_type=str | float)]
_Timeout = Annotated[int, BeforeValidator(_timeout, json_schema_input_type=str | int)]
_Weight = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]
_Name = Annotated[str, Field(pattern=r"\S")]
# Far beyond any real need, and small enough that no file can make a command crawl.
MAX_ENTRIES = 256
FEW = Field(max_length=MAX_ENTRIES)
_Names = Annotated[list[_Name], FEW]
_RULE = AliasChoices("rule", "rule_name")


def _describe_fields(schema: dict[str, Any], model: type[Frozen]) -> None:
    """As `use_attribute_docstrings`, which would parse these sources at every start."""
    for part in reversed(model.__mro__[: model.__mro__.index(Written)]):
        [source] = ast.parse(inspect.getsource(part)).body
        for pair in pairwise(ast.iter_child_nodes(source)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    key = spellings(name, model.model_fields[name])[0]
                    schema["properties"][key]["description"] = inspect.cleandoc(text)


class Written(Frozen):
    """Part of a file. The text under a field is what an editor shows for it."""

    model_config = ConfigDict(json_schema_extra=_describe_fields)


class _Section(Written):
    logic: str = ""
    """Prose for the reader. It is never executed."""


class WithinPanelSection(_Section):
    """How seats make a panel's position."""

    rule: str = Field("", validation_alias=_RULE, json_schema_extra=_offering("within_panel"))
    threshold: _Threshold = Field("majority", examples=[*NAMED_THRESHOLDS, "2/3", "80%"])
    plurality: bool = False
    """Whether a split panel takes its plurality, at low confidence."""
    abstainers: Literal["leave", "stay"] = "leave"
    """Whether abstaining seats leave the panel's count."""
    ties: Literal["split", "first_seat"] = "split"
    """Whether a tie splits the panel, or goes to the seat named first."""


class ProjectLevelSection(_Section):
    """How the panels' positions make a winner."""

    rule: str = Field("", validation_alias=_RULE, json_schema_extra=_offering("project_level"))
    threshold: _Threshold = Field("majority", examples=[*NAMED_THRESHOLDS, "2/3", "80%"])
    lead: _Name | None = None
    """The panel whose position wins, whatever the others say."""
    unresolved_rounds: int = Field(3, ge=1, le=99)
    """How many unresolved rounds in a row lead to `otherwise`."""
    otherwise: Literal["escalate", "defer"] = "escalate"


class RowEntry(Written):
    """What becomes of a concern against the winner. The first row that matches is used."""

    panels: _Name | _Names = Field([], alias="from")
    """Panels, or tiers such as tier_1. Left out, any panel."""
    severity: Severity = "medium"
    """The least severity that matches."""
    up_to: Severity = "high"
    """The greatest severity that matches."""
    violates: Literal["constraint"] | None = None
    """Match only concerns that name a constraint."""
    exchanges: int = Field(2, ge=0, le=99)
    """How many answers the concern gets."""
    settled_by: Literal["mitigation", "acceptance"] = "mitigation"
    then: Action = "escalate"
    """What happens if nothing settles it."""
    required: bool = False
    """Whether the absence of these panels escalates."""
    answered_by: _Name | None = None
    """The panel that answers. Left out, a seat that backs the option."""


class CrossDomainSection(_Section):
    """What becomes of concerns."""

    rule: str = Field("", validation_alias=_RULE, json_schema_extra=_offering("cross_domain"))
    concerns: Annotated[list[RowEntry], FEW] = []


class EscalationEntry(Written):
    """When to stop discussing, and what to do then."""

    trigger: str = Field(json_schema_extra=_offering("triggers"))
    action: str = Field("", json_schema_extra=_offering("actions"))
    timeout: _Timeout | None = Field(None, examples=["immediate", "1_round", "2_rounds"])
    """The discussion allowed before the action."""
    note: str = ""


def _describe_definition(schema: dict[str, Any], model: type[Frozen]) -> None:
    _describe_fields(schema, model)
    schema["additionalProperties"] = False
    schema["patternProperties"] = {"^(if_.+_objects|action_.+)$": {"type": "string"}}


class Definition(Written):
    """A consensus algorithm."""

    # `if_PANEL_objects` and `action_*` are open families of keys, which resolving checks.
    model_config = ConfigDict(extra="allow", json_schema_extra=_describe_definition)

    name: str = ""
    version: str = Field("", json_schema_extra={"type": ["string", "number"]})
    description: str = ""
    created_for: str = ""
    extends: str = ""
    """An algorithm's name or file. Mappings merge, and this file's concern rows come first."""
    within_panel: WithinPanelSection | None = None
    cross_domain: CrossDomainSection | None = None
    project_level: ProjectLevelSection | None = None
    escalation: Annotated[list[EscalationEntry], FEW] = []
    weight_panel: Annotated[dict[str, _Weight], FEW] = {}
    """Each panel's weight. A panel that is left out weighs 1."""
    panel_priority: Annotated[list[_Name | _Names], FEW] = []
    """Tiers of panels: nested lists, or a flat list that is read in pairs."""
    policies: Annotated[list[Policy], FEW] = Field(
        [], validation_alias=AliasChoices("policies", "policy")
    )
    if_all_panels_agree: str = Field("", json_schema_extra=_offering("phrases"))
    if_majority_panels_agree: str = Field("", json_schema_extra=_offering("phrases"))
    if_any_panel_disagrees: str = Field("", json_schema_extra=_offering("phrases"))


class AlgorithmFile(Definition):
    """An algorithm's file. Keys may stand under `consensus_algorithm`, or beside it."""

    consensus_algorithm: Definition | None = None
