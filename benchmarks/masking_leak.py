"""Does masked SGO text still give an injury away?

    python -m benchmarks.masking_leak DATA

The physics of a crash predicts injury too, so chance is the wrong yardstick. The reference is the
same text without any sentence that masking had to mend: it can hold no stub.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from featurestore.intake import read_table
from featurestore.masking import Masked, Masker
from featurestore.masking.clauses import split_sentences

LABEL = "Highest Injury Severity Alleged"


def without_mended_sentences(masked: Masked) -> str:
    before = masked.audit or masked.text or ""
    return "".join(s for s in split_sentences(masked.text or "") if s.strip() in before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sgo/ads_reports.csv")
    reports = read_table(parser.parse_args().data / "sgo/ads_reports.csv")
    reports = reports.dropna(subset=["Narrative", LABEL]).drop_duplicates("Report ID")
    reports = reports[reports[LABEL] != "Unknown"]
    injured = (reports[LABEL] != "No Injuries Reported").to_numpy()
    crashes = reports["Same Incident ID"].fillna(reports["Report ID"])
    masked = list(map(Masker().mask, reports["Narrative"]))
    texts = {
        "as written": list(reports["Narrative"]),
        "masked": [each.text or "" for each in masked],
        "masked, less mended sentences": list(map(without_mended_sentences, masked)),
    }
    # Punctuation counts as a word, since a stub often shows there.
    words = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2)
    model = make_pipeline(words, LogisticRegression(C=10, class_weight="balanced"))
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    print(f"{len(reports):,} reports, {injured.sum()} with an injury. AUC over five folds:")
    for name, text in texts.items():
        auc = cross_val_score(model, text, injured, groups=crashes, cv=folds, scoring="roc_auc")
        print(f"{name:32}{auc.mean():.3f} ± {auc.std(ddof=1) / np.sqrt(len(auc)):.3f}")
    model.fit(texts["masked"], injured)
    strongest = words.get_feature_names_out()[np.argsort(-model[-1].coef_[0])[:25]]
    print("Strongest signs of injury in masked text:", " | ".join(strongest))


if __name__ == "__main__":
    main()
