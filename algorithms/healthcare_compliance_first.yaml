consensus_algorithm:
  name: healthcare_compliance_first
  version: "1.0"
  description: Security or compliance halts a decision with no discussion.

  panel_priority:
    - [security, compliance]
    - [data, architecture]
    - [ux, product]

  within_panel: {threshold: majority}
  project_level: {threshold: majority}
  cross_domain:
    rule: tiered_veto                   # concerns from below tier 2 need a mitigation

  escalation:
    - {trigger: any_tier_1_concern, timeout: immediate, action: halt}
    - {trigger: any_tier_2_concern, timeout: 1_round, action: escalate}
