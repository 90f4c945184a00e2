"""AutoGluon's side of benchmarks.autogluon. It runs in an environment without roadrisk."""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor


def main(folder: Path) -> None:
    rows = pd.read_parquet(folder / "rows.parquet")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("string"), object)).fillna({"text": ""})
    folds, parts = rows.pop("fold"), []
    wall, cpu = time.perf_counter(), time.process_time()
    for fold in folds.unique():
        predictor = TabularPredictor(
            "label", eval_metric="log_loss", path=folder / f"fold{fold}", verbosity=0
        ).fit(rows[folds != fold], excluded_model_types=["NN_TORCH", "FASTAI"])
        parts.append(predictor.predict_proba(rows[folds == fold].drop(columns="label")))
    seconds = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    print("AutoGluon fitted", ", ".join(predictor.model_names()), file=sys.stderr)
    pd.concat(parts).sort_index().to_parquet(folder / "chances.parquet")
    (folder / "seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
