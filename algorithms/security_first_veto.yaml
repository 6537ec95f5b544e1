consensus_algorithm:
  name: security_first_veto
  version: "1.0"
  description: A majority decides, unless security refuses the mitigation.

  within_panel: {threshold: majority}
  project_level: {threshold: majority}
  cross_domain:
    rule: security_can_veto             # only security's own acceptance settles its concern

  escalation:
    # Security always hears one answer. The timeout allows more.
    - {trigger: security_veto, timeout: 0_rounds, action: halt}
    - {trigger: other_panel_disagreement, timeout: 2_rounds, action: moderate}
