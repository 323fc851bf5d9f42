# Each rule states its own memory and run time. docs/clusters.md shows how to change them, and how
# to name an account and a partition.
executor: slurm
jobs: 200

# Each retry doubles a job's memory and time, and starts from what the cache already holds.
retries: 2
keep-going: true

# Downloads and trivial steps run on the login node, on this many cores.
local-cores: 2

# Seconds for a finished job's files to appear on a shared file system.
latency-wait: 120

# The default scheduler solves an integer program at each round, which a queue makes pointless.
scheduler: greedy
