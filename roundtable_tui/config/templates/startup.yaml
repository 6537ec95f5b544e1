# Who sits at this project's table, and how it decides. Commit this file.
# Addresses, commands and key variables belong in your own config.yaml, never here.
constitution:
  name: $name

  # Product decides. Only a grave security concern stops it.
  # See it with: roundtable algorithm show product_centric_fast
  consensus_algorithm: product_centric_fast

  # Each agent is one model call a round. It may set a name, a model and a persona;
  # with no model it takes the one in your settings.
  panels:
    product:
      agents:
        - {persona: product-lead}
    architecture:
      agents:
        - {persona: tech-lead}
    ux:
      agents:
        - {persona: user-advocate}
    security:
      agents:
        - {persona: security-engineer}

  # When an option breaks one of these, product cuts scope or takes the debt. Make them your own.
  constraints:
    - {name: Timeline, value: 6 weeks to launch, enforced_by: product}
    - {name: Team, value: 3 engineers and no one on call, enforced_by: product}

  # A policy with a rule halts an option that violates it. One with a description only guides.
  policies:
    - id: password_hashing
      rule: Passwords are hashed with argon2 or bcrypt.
    - id: buy_before_build
      description: Prefer a managed service for anything that customers will never notice.
