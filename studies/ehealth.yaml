# HML-Opt's second case study: key phrases and their relations in Spanish health texts.
# docs/ehealth.md says how to get the corpus and the libraries.

datasets:
  - name: ehealth
    task: pipescape.tasks.ehealth.EHealth
    path: ehealth-kd-2018
    metric: official_f1
    environment: ehealth

spaces: [ehealth]

evaluation: {timeout_seconds: 90, memory_mb: 4096, shards: 1}
samples: {count: 0}
walks: {count: 0}

# The paper ran 60 generations of 50 at a learning rate of 0.05. Fewer generations need a higher one.
optimizers:
  names:
    - name: hml-opt
      optimizer: hml-opt
      settings: {population: 20, selected: 4, learning_rate: 0.25}
  runs: 1
  trials: 180
