# Who sits at this project's table, and how it decides. Commit this file.
# Addresses, commands and key variables belong in your own config.yaml, never here.
constitution:
  name: $name

  # Equal panels, and a majority decides.
  # See it with: roundtable algorithm show democratic_majority
  consensus_algorithm: democratic_majority

  # Each agent is one model call a round. It may set a name, a model and a persona;
  # with no model it takes the one in your settings.
  panels:
    architecture:
      agents:
        - {persona: systems-architect}
    security:
      agents:
        - {persona: threat-modeller}
    data:
      agents:
        - {persona: data-engineer}
    ux:
      agents:
        - {persona: user-advocate}
    product:
      agents:
        - {persona: product-lead}

  # Limits that every option must respect.
  # constraints:
  #   - {name: Timeline, value: 6 weeks, enforced_by: product}

  # Rules that outrank any vote. An option that violates one is halted.
  # policies:
  #   - {id: password_hashing, rule: Passwords are hashed with argon2 or bcrypt.}
