consensus_algorithm:
  name: product_centric_fast
  version: "1.0"
  description: Product decides. Only a grave security concern stops it.

  within_panel: {threshold: majority}
  project_level: {lead: product}
  cross_domain:
    rule: constraints_first             # other concerns are documented, and block nothing

  escalation:
    - {trigger: technical_security_critical, timeout: immediate, action: escalate}
    # Product answers once: it cuts scope, or takes the debt.
    - {trigger: cannot_meet_product_constraint, timeout: 1_round, action: document}
