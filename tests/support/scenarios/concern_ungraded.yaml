name: Security's concern could not be understood
options: {A: localStorage, B: HTTP-only cookies}
rounds:
- security: [B]
  data: [A]
  product: [A]
concerns:
- {from: security, option: A, severity: ungraded, text: Any script can read it.}
expect:
  security_first_veto: {outcome: escalated, option: A}
  democratic_majority: {outcome: decided, option: A}
