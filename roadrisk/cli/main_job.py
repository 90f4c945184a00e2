"""`run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roadrisk.cli.command import Output, command, given
from roadrisk.cli.extract import ExtractFlags
from roadrisk.cli.loading import RoleFlags
from roadrisk.cli.querying import Horizon
from roadrisk.cli.results import scored_text
from roadrisk.cli.training import TrainFlags


@command
def run(
    file: Annotated[Path, Argument(help="CSV, TSV, xlsx, JSON Lines or Parquet, packed or not.")],
    roles: RoleFlags,
    extraction: ExtractFlags,
    training: TrainFlags,
    dataset: Annotated[
        str | None, Option(metavar="NAME", help="Names the model too. Default: the file's name.")
    ] = None,
    horizon: Horizon = None,
    out: Annotated[Path, Option(metavar="DIR", help="The report's folder.")] = Path("roadrisk-out"),
) -> Output:
    """The main job: load a file, read its narratives, train a model and write a report."""
    from roadrisk import main_job
    from roadrisk.cli.display import table

    options = given(roles) | given(extraction) | given(training)
    ran = main_job.run(file, dataset=dataset, horizon=horizon, out=out, **options)
    facts: dict[str, object] = {"load": ran.loaded, "extract": ran.batch, "snapshot": ran.snapshot}
    if isinstance(result := ran.result, main_job.Ranking):
        top = result.incidents.iloc[:10, :3].convert_dtypes()
        facts["ranking"] = {"field": result.field, "file": result.file, "top": top}
        lines = [
            *result.notices,
            f"With no labels to learn from, the incidents are ranked by {result.field}.\n",
            table(list(top), top.itertuples(index=False)),
            f"\nRanking: {result.file}\nReport: {ran.report}",
        ]
    else:
        facts["train"] = result.summary()
        lines = [scored_text(result), f"Score new crashes: roadrisk predict {result.model} FILE"]
    if ran.batch:
        query = f"SELECT * FROM features_{ran.batch.extractor} LIMIT 5"
        lines.append(f'Query the features: roadrisk sql "{query}"')
    return Output(facts | {"report": ran.report}, "\n".join(lines), ran.undone)
