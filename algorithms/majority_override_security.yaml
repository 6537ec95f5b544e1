consensus_algorithm:
  name: majority_override_security
  version: "1.0"
  description: A majority decides. Grave security risks come to you.

  within_panel: {threshold: majority}
  project_level: {threshold: majority}
  cross_domain:
    rule: security_escalates_not_vetoes # other panels' concerns need a mitigation

  escalation:
    - {trigger: high_severity_security_concern, timeout: 1_round, action: escalate}
    - {trigger: medium_severity_security_concern, timeout: 1_round, action: document}
