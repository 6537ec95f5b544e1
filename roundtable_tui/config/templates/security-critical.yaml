# Who sits at this project's table, and how it decides. Commit this file.
# Addresses, commands and key variables belong in your own config.yaml, never here.
constitution:
  name: $name

  # A majority decides, unless security refuses the mitigation for its concern.
  # See it with: roundtable algorithm show security_first_veto
  consensus_algorithm: security_first_veto

  # Each agent is one model call a round. It may set a name, a model and a persona;
  # with no model it takes the one in your settings.
  panels:
    security:
      agents:
        - {persona: threat-modeller}
        - {persona: security-engineer}
        - {persona: skeptic}
    architecture:
      agents:
        - {persona: systems-architect}
    data:
      agents:
        - {persona: data-engineer}
    operations:
      agents:
        - {persona: operator}
    product:
      agents:
        - {persona: product-lead}

  # Limits that every option must respect.
  # constraints:
  #   - {name: Hosting, value: Our own cloud account only, enforced_by: security}

  # Rules that outrank any vote. An option that violates one is halted. Make these your own.
  policies:
    - id: password_hashing
      rule: Passwords are hashed with argon2 or bcrypt.
    - id: no_stored_secrets
      rule: No secret is kept in source code, logs or browser storage.
    - id: least_privilege
      trigger: security_or_operations   # the panels that are shown it
      rule: Each service and person gets only the access that its work needs.
      on_violation: escalate
