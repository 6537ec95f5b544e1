consensus_algorithm:
  name: democratic_majority
  version: "1.0"
  description: Equal panels, a majority decides, and dissent is kept.

  within_panel: {threshold: majority}
  project_level: {threshold: majority}
  cross_domain:
    rule: collaborative_resolution      # a real concern needs a mitigation, or you decide

  escalation:
    - {trigger: unresolved_within_panel, timeout: 1_round, action: moderate}
    - {trigger: cross_domain_unresolved, timeout: 2_rounds, action: escalate}
    - {trigger: 3_unresolved_in_row, action: escalate}
