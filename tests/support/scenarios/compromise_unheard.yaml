name: Security is down when the compromise appears
options: {A: localStorage, B: HTTP-only cookies, C: localStorage for now}
rounds:
- security: [B]
  data: [A]
  product: [abstain]
- security: [null]
  data: [C]
  product: [C]
offered_from: {C: 2}
expect:
  security_first_veto: {outcome: escalated, option: C}
  democratic_majority: {outcome: decided, option: C}
