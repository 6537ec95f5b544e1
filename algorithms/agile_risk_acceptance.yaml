consensus_algorithm:
  name: agile_risk_acceptance
  version: "1.0"
  description: Split panels move on. Product owns scope, security signs off.

  within_panel: {threshold: majority, plurality: true}
  project_level: {threshold: majority}
  cross_domain:
    rule: timeline_first_security_always

  escalation:
    - {trigger: security_concern, timeout: 1_round, action: escalate}
    # Product answers once: it cuts scope, or takes the debt.
    - {trigger: timeline_product_conflict, timeout: 1_round, action: document}

  # Guidance: the panels read it, and it adds no rule.
  policies:
    - id: Technical Debt Acceptance
      description: Debt is a fair price for delivering within three months.
      applies_to: all_panels
    - id: Security Minimum
      description: Speed never excuses dropping the security basics.
      enforced_by: security_panel
    - id: Product Timeline Overrides
      description: When the date is at risk, cut scope before moving it.
      enforced_by: product_panel
