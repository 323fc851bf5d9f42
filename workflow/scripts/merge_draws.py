from pipescape.study.job import running
from pipescape.study.merging import merge_sorted

with running() as job:
    merge_sorted(job.input.shards, job.output.table, job.wildcards.table)
