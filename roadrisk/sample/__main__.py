"""`python -m roadrisk.sample FILE.csv [ROWS]` writes made-up crashes."""

import argparse
from pathlib import Path

from featurestore.errors import RoadriskError
from roadrisk.sample import MADE_UP, made_up_crashes


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m roadrisk.sample", description="Make up crashes.")
    parser.add_argument("file", type=Path, help="a new CSV file, or an earlier sample to replace")
    parser.add_argument("rows", type=int, nargs="?", default=3000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)
    if given.seed < 0:
        parser.error("--seed cannot be negative")
    try:
        _check_replaceable(given.file)
        crashes = made_up_crashes(given.rows, seed=given.seed)
        given.file.parent.mkdir(parents=True, exist_ok=True)
        crashes.to_csv(given.file, index=False)
    except (RoadriskError, OSError) as error:
        parser.exit(1, f"{error}\n")
    print(f"Wrote {given.rows:,} made-up crashes to {given.file}.")


def _check_replaceable(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if MADE_UP.encode() not in file.read(4096):
                raise RoadriskError(f"{path} exists and is not a sample. Choose another name.")


if __name__ == "__main__":
    main()
