"""An algorithm that gives security a veto, and also runs where no such panel is seated."""

import json

NO_SECURITY_WARNING = "gate gives security a veto, but no security panel is seated"


def write_veto_algorithm(folder):
    """Write the algorithm, and return the name that loads it."""
    veto = {"from": ["security"], "then": "halt"}
    algorithm = {
        "name": "gate",
        "extends": "democratic_majority",
        "cross_domain": {"concerns": [veto]},
    }
    (folder / "gate.yaml").write_text(json.dumps({"consensus_algorithm": algorithm}))
    return "gate.yaml"
