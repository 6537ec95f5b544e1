# Who sits at this project's table, and how it decides. Commit this file.
# Addresses, commands and key variables belong in your own config.yaml, never here.
constitution:
  name: $name

  # A real concern from security or compliance halts an option with no discussion.
  # See it with: roundtable algorithm show healthcare_compliance_first
  consensus_algorithm: healthcare_compliance_first

  # Each agent is one model call a round. It may set a name, a model and a persona;
  # with no model it takes the one in your settings.
  panels:
    security:
      agents:
        - {persona: threat-modeller}
    compliance:
      agents:
        - {persona: compliance-officer}
    data:
      agents:
        - {persona: data-engineer}
    architecture:
      agents:
        - {persona: systems-architect}
    ux:
      agents:
        - {persona: user-advocate}
    product:
      agents:
        - {persona: product-lead}

  # Limits that every option must respect.
  constraints:
    - {name: Regulation, value: HIPAA, enforced_by: compliance}

  # Rules that outrank any vote. These are examples, not a compliance review: make them your own.
  policies:
    - id: encrypted_patient_data
      rule: Patient data is encrypted in transit and at rest.
    - id: audit_trail
      rule: Every read or change of a patient's record is logged with who, what and when.
    - id: vendor_agreements
      trigger: compliance_or_architecture   # the panels that are shown it
      rule: Patient data reaches a vendor only under a signed agreement.
