name: Security accepts the person's terms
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
  vetoed: true
  appeal: {text: Only the theme is stored there., accepted: true}
expect:
  security_first_veto:
    outcome: decided
    option: A
    conditions: [Only the theme is stored there.]
