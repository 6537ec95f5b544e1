consensus_algorithm:
  name: comprehensive_synthesis
  version: "1.0"
  description: Decides only when all panels agree. Else every view is kept.

  within_panel: {threshold: majority}
  project_level:
    threshold: unanimous
    unresolved_rounds: 1                # no revote
    otherwise: defer
  cross_domain:
    rule: multi_perspective_synthesis   # every concern is documented, and none blocks
