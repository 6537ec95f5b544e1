consensus_algorithm:
  name: consensus_first
  version: "1.0"
  description: Every seat must agree, and every raiser must be satisfied.

  within_panel: {threshold: unanimous}
  project_level: {threshold: unanimous}
  cross_domain:
    rule: acceptance_required           # only its raiser can settle a concern

  escalation:
    - {trigger: cross_domain_unresolved, timeout: 2_rounds, action: escalate}
