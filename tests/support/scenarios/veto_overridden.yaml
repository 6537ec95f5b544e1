name: The person overrides a veto
options: {A: localStorage, B: HTTP-only cookies}
rounds:
- security: [B]
  data: [A]
  product: [A]
concerns:
- from: security
  option: A
  severity: high
  exchanges:
  - {response: mitigation, text: Shorten the token's life., accepted: false}
ruling: {option: A, reason: It is an internal tool.}
expect:
  security_first_veto:
    outcome: decided
    option: A
    conditions: [Shorten the token's life.]
