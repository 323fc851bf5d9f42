import json
from pathlib import Path

import pandas as pd

from pipescape.race.export import export
from pipescape.race.files import of_landscape
from pipescape.race.tradeoff import candidates, chosen
from pipescape.study.job import running

with running() as job:
    folders = {Path(folder).parent.name: Path(folder) for folder in job.output.tables}
    bests = {}
    for (space, folder), evaluations in zip(folders.items(), job.input.evaluations, strict=True):
        rows = candidates(evaluations, of_landscape(job.input.trials, folder.parent))
        folder.mkdir()
        rows.to_parquet(folder / "tradeoff.parquet", index=False)
        bests[space] = rows[rows.best]

    name, out = job.wildcards.dataset, Path(job.output.export)
    out.mkdir()
    if (finalists := pd.concat(bests).droplevel(1)).empty:
        job.say(f"{name}: no valid pipeline was evaluated, so none is exported.")
    else:
        best = chosen(finalists)
        cache = Path(job.config["cache"]).expanduser()
        about = export(best, job.input.dataset, job.input.split, job.params.engine, out, cache)
        (out / "best.json").write_text(json.dumps({"space": best.name} | about, indent=2))
        pd.DataFrame([about]).to_parquet(folders[str(best.name)] / "exports.parquet", index=False)
        for part in ("model", "script"):
            if error := about[f"{part}_error"]:
                job.say(f"{name}: the best pipeline is exported without its {part}: {error}")
