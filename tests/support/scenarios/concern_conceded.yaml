name: A backer concedes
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
  - {response: concede}
expect:
  security_first_veto: {outcome: halted, option: A}
  democratic_majority: {outcome: escalated, option: A}
