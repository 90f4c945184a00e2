"""The comparison tables of the three severity studies, as options of `train`."""

import numpy as np

from modeling.methods.fuzzy_rules import TRAINING_ROWS
from modeling.methods.importance import RANKED_ROWS
from modeling.methods.pipelines import BORUTA
from modeling.methods.resampling import BLOCK_ROWS
from modeling.methods.search import DRAWS, FOLDS, SEARCHED_ROWS
from modeling.methods.tables import Plan

NAMES = {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "random_forest": "Random forest",
    "catboost": "CatBoost",
    "logistic": "Logistic regression",
    "gradient_boosting": "Gradient boosting",
    "adaboost": "AdaBoost",
    "decision_tree": "Decision tree",
    "knn": "KNN",
    "naive_bayes": "Naive Bayes",
}
RESAMPLERS = {
    None: "No resampling",
    "smote": "SMOTE",
    "adasyn": "ADASYN",
    "smotetomek": "SMOTETomek",
}
SEARCHED = ("logistic", "random_forest", "gradient_boosting", "adaboost", "xgboost", "lightgbm")
CLASS_WEIGHTS = (1, 2, 5)

_HEADLINE = ("severe_ap", "macro_f1", "log_loss")
_GRADED = (*_HEADLINE, "accuracy", "macro_precision", "balanced_accuracy", "macro_ap")
_BINARY = ("severe_ap", "brier", "balanced_accuracy", "severe_roc_auc", "kappa")
_LIKELIEST = (
    "A published method predicts its likeliest class, as in the study. The default model uses a "
    "rule chosen on validation rows, which changes no probability and so neither AP nor a loss."
)
_WORDS = (
    "Where there are narratives, the default model also reads their words. These methods do not, "
    "so part of any gap is in the inputs."
)


def core_plans(training_rows: int) -> tuple[Plan, ...]:
    both = ("structured", "answers")
    top = {"resampler": "smoteenn", "selector": ("importance",)}
    inputs: dict[str, dict[str, object]] = {
        "A (structured)": {"sources": ("structured",), **top},
        "B (LLM answers)": {"sources": ("answers",), **top},
        "A+B concatenated": {"sources": both, **top},
        "A+BERT": {"sources": ("structured", "embeddings"), "resampler": "smoteenn"},
        "A+TF-IDF": {"sources": ("structured", "text"), "resampler": "smoteenn"},
        # In hundreds of columns SMOTEENN deletes most of the majority, which is no fair baseline.
        "A+TF-IDF, no resampling": {"sources": ("structured", "text")},
        "A+B selected": {"sources": both, **top, "fusion": "select"},
        "A+B blended": {"sources": both, **top, "fusion": "blend"},
    }
    features = {name: {"learner": "xgboost", **options} for name, options in inputs.items()}
    learners = {
        f"{NAMES[learner]}, {name}": {"learner": learner, **inputs[name]}
        for learner in ("xgboost", "lightgbm", "random_forest", "catboost")
        for name in ("A (structured)", "B (LLM answers)", "A+B blended")
    }
    notes = (
        _LIKELIEST,
        *_sampled("Importance was ranked", RANKED_ROWS, training_rows),
        *_blocked(training_rows),
    )
    metrics = (*_GRADED, "severe_recall")
    return (
        Plan("Features and fusions, with XGBoost", metrics, features, notes=notes),
        Plan("Learners", metrics, learners, notes=notes),
    )


def fuzzy_plans(training_rows: int, classes: int) -> tuple[Plan, ...]:
    # The study's weights are for three classes. Any other number is spread over the same range.
    spread = np.interp(np.linspace(0, 2, classes), range(3), CLASS_WEIGHTS)
    costly = {"class_weights": tuple(spread.round(2).tolist()), "early_stopping": True}
    selected = {"selector": ("chi2", "boruta")}
    rows: dict[str, dict[str, object]] = {
        NAMES[learner]: {"learner": learner, **selected}
        for learner in ("knn", "random_forest", "decision_tree", "naive_bayes", "adaboost")
    }
    rows |= {
        "XGBoost, no selection": {"learner": "xgboost"},
        "XGBoost": {"learner": "xgboost", **selected},
        "Fuzzy XGBoost": {"learner": "xgboost", **selected, "fuzzy": True},
        "Cost-sensitive XGBoost": {"learner": "xgboost", **selected, **costly},
        "Cost-sensitive fuzzy XGBoost": {"learner": "xgboost", **selected, **costly, "fuzzy": True},
    }
    notes = (
        _LIKELIEST,
        _WORDS,
        f"Boruta ran up to {BORUTA.rounds} rounds of {BORUTA.trees} trees, not 100 of 500.",
        *_sampled("Boruta was fitted", BORUTA.max_rows or training_rows, training_rows),
        *_sampled("The fuzzy network was trained", TRAINING_ROWS, training_rows),
    )
    title = "Cost-sensitive fuzzy XGBoost and its rivals"
    return (Plan(title, (*_GRADED, "severe_recall"), rows, notes=notes),)


def imbalance_plans(training_rows: int, classes: int, seconds: float) -> tuple[Plan, ...]:
    """`seconds` of search are shared by the six learners."""
    search = round(seconds / len(SEARCHED), 3) or None
    learners = {
        NAMES[learner]: {"learner": learner, "resampler": "smote", "search": search}
        for learner in SEARCHED
    }
    searched = (
        f"Each learner had {search} s for up to {DRAWS} draws of its settings, on {FOLDS} folds.",
        *_sampled("The search ran", SEARCHED_ROWS, training_rows),
    )
    resamplers = {
        f"{name}, {coded}": {"learner": "lightgbm", "resampler": resampler, "encoding": encoding}
        for encoding, coded in (("label", "label codes"), ("onehot", "one-hot"))
        for resampler, name in RESAMPLERS.items()
    }
    smote = {"learner": "lightgbm", "resampler": "smote", "encoding": "label"}
    graded = {name.title(): {**smote, "framing": name} for name in ("multiclass", "cascade")}
    metrics, binary = (*_BINARY, "severe_recall", "specificity"), {"framing": "binary"}
    plans = (
        Plan(
            "Learners, with SMOTE",
            metrics,
            learners,
            binary,
            (_LIKELIEST, _WORDS, *(searched if search else ())),
        ),
        Plan(
            "Resamplers and encodings, with LightGBM",
            metrics,
            resamplers,
            binary,
            _blocked(training_rows),
        ),
    )
    if classes == 2:
        return plans
    return (
        *plans,
        Plan(
            "Framings, on the lowest class against the rest",
            metrics,
            {"Binary": smote, **graded},
            binary,
            ("Each is LightGBM with SMOTE. A model of all classes has its higher ones added up.",),
        ),
        Plan("Framings, on all classes", (*_HEADLINE, "brier", "balanced_accuracy"), graded),
    )


def _sampled(step: str, most: int, rows: int) -> tuple[str, ...]:
    note = f"{step} on a stratified sample of {most:,} of the {rows:,} training rows."
    return (note,) if rows > most else ()


def _blocked(rows: int) -> tuple[str, ...]:
    note = f"Resampling sought neighbours among at most {2 * BLOCK_ROWS:,} nearby rows."
    # Oversampling multiplies the rows by up to the number of classes.
    return (note,) if rows > BLOCK_ROWS / 4 else ()
