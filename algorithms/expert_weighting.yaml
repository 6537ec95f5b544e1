consensus_algorithm:
  name: expert_weighting
  version: "1.0"
  description: A majority by weight, where technical panels count more.

  weight_panel:                         # any other panel weighs 1
    security: 2
    architecture: 1.5
    data: 1.5

  within_panel: {threshold: majority}
  project_level: {threshold: majority}
  cross_domain:
    rule: collaborative_resolution      # a real concern needs a mitigation, or you decide
