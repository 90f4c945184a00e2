"""Masking's rate on ordinary narratives, and how its time grows on awkward ones.

python -m benchmarks.masking [--rows N] [--data DATA]
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from featurestore.intake import read_table
from featurestore.masking import Masker
from roadrisk.sample import made_up_crashes

REAL = {
    "CISS": ("ciss/crashes.csv", "narrative"),
    "SGO": ("sgo/ads_reports.csv", "Narrative"),
    "Taiwan": ("taiwan/freeway_2023.xlsx", "簡訊內容"),
}
OPENING = "The van hit the car and the " * 11  # Keeps what follows from being withheld unread.
# Each is repeated into one long narrative.
AWKWARD = {
    "sentences": "At 02:38 Mr. Example hit a wall, killing one. ",
    "one sentence": "V1 hit V2 and the driver was hurt, ",
    "one clause": "the van hit only only injured ",
    "one word": "a",
    "numbers": "123456789-",
    "times": "at 02:38, ",
    "brackets": "(the van hit (hurt ",
    "names": "Driver John Example ",
    "Chinese sentences": "14时20分，张某追尾货车，造成2人受伤。",
    "one Chinese clause": "追撞1人受傷10:05排除",
}


def seconds(masker: Masker, texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        masker.mask(text)
    return time.process_time() - start


def corpora(rows: int, data: Path | None) -> Iterator[tuple[str, list[str]]]:
    yield "made up", list(made_up_crashes(rows)["narrative"])
    if data:
        for name, (file, column) in REAL.items():
            yield name, list(read_table(data / file)[column].dropna().unique()[:rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--characters", type=int, default=100_000, help="of an awkward narrative")
    parser.add_argument("--data", type=Path, help="a folder with ciss/, sgo/ and taiwan/")
    options = parser.parse_args()
    masker = Masker()

    print(f"{'narratives':20}{'rows':>9}{'characters':>12}{'µs each':>9}{'a second':>10}")
    for name, texts in corpora(options.rows, options.data):
        seconds(masker, texts[:200])  # Patterns are compiled on first use.
        texts = texts[200:]  # Their sentences are now remembered.
        each = seconds(masker, texts) / len(texts)
        length = sum(map(len, texts)) / len(texts)
        print(f"{name:20}{len(texts):9,}{length:12,.0f}{each * 1e6:9.0f}{1 / each:10,.0f}")

    print(f"\n{'awkward text':20}{'ms':>9}{'10x as long':>13}{'ratio':>7}")
    for name, piece in AWKWARD.items():
        body = piece * (options.characters // len(piece))
        short, long = (seconds(masker, [OPENING + body * times]) for times in (1, 10))
        print(f"{name:20}{short * 1e3:9.0f}{long * 1e3:13.0f}{long / short:7.1f}")


if __name__ == "__main__":
    main()
