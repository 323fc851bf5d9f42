import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipescape.landscape.walks import ranked_neighbourhoods, walk
from pipescape.study.job import running
from pipescape.study.reading import read_evaluations, rows_by_rank
from pipescape.study.schemas import NEIGHBOURS, WALKS, drawn
from pipescape.study.spaces import read_space

with (
    running() as job,
    pq.ParquetWriter(job.output.walks, WALKS, compression="zstd") as paths,
    pq.ParquetWriter(job.output.neighbours, NEIGHBOURS, compression="zstd") as neighbours,
):
    walks = job.params.walks
    space = read_space(job.input.space, weights=walks["weights"])
    evaluations = read_evaluations(job.input.evaluations)
    rows = rows_by_rank(evaluations, job.input.ranks)
    ids, valid = evaluations.id.to_numpy()[rows], (evaluations.status == "ok").to_numpy()[rows]
    rank = space.root.rank
    for number in range(walks["count"]):
        path = list(walk(space, number, walks["length"], walks["seed"], lambda p: valid[rank(p)]))
        paths.write_table(drawn(WALKS, ((number, step, str(at)) for step, at in enumerate(path))))
        ranks = np.array(list(map(rank, path)), int)
        seed = walks["seed"], number
        found = ranked_neighbourhoods(space, ranks, walks["neighbours"], seed, ids, valid)
        steps = np.nonzero(found >= 0)[0]
        columns = [np.full(len(steps), number), steps, ids[found[found >= 0]]]
        neighbours.write_table(pa.table(columns, schema=NEIGHBOURS))
