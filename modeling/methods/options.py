"""The options that choose a published method. This module imports no learner."""

from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from featurestore.options import Positive, split_list

Learner = Literal[
    "xgboost",
    "lightgbm",
    "random_forest",
    "catboost",
    "logistic",
    "gradient_boosting",
    "adaboost",
    "decision_tree",
    "knn",
    "naive_bayes",
    "svr",
]
Fusion = Literal["concatenate", "select", "blend"]
Source = Literal["structured", "answers", "text", "embeddings"]
Selector = Literal["importance", "chi2", "boruta"]
Resampler = Literal["smote", "adasyn", "smotetomek", "smoteenn"]
Encoding = Literal["label", "onehot"]
Framing = Literal["multiclass", "binary", "cascade"]

BOOSTERS = ("xgboost", "lightgbm", "catboost", "gradient_boosting")

Item = TypeVar("Item")


Listed = Annotated[tuple[Item, ...], BeforeValidator(split_list)]


class Method(BaseModel):
    """How to model an outcome. With nothing given, it is the default model.

    `framing`, and `sources` other than embeddings, apply to the default model too. Any other
    option asks for a published pipeline, whose learner is XGBoost (for durations, the random
    forest) unless one is named.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    learner: Learner | None = None
    fusion: Fusion | None = None
    sources: Listed[Source] = ()
    """Empty means all that exist, but no text for a published severity pipeline."""

    selector: Listed[Selector] = ()
    """Applied in the order given."""

    resampler: Resampler | None = None
    encoding: Encoding | None = None
    framing: Framing = "multiclass"
    class_weights: Listed[Positive] = ()
    """One for each class, from the least severe to the most."""

    fuzzy: bool = False
    early_stopping: bool = False
    search: Positive | None = None
    """Seconds of randomised search over the learner's settings, for each model fitted."""

    embedding_model: str | None = None
    """A Hugging Face model's name, or a folder. Nothing is downloaded unless it is given."""

    @model_validator(mode="after")
    def _methods_agree(self) -> Self:
        if "embeddings" in self.sources and not self.embedding_model:
            raise ValueError(
                "embeddings need --embedding-model, such as google-bert/bert-base-chinese or "
                "sentence-transformers/all-MiniLM-L6-v2"
            )
        if self.early_stopping and (self.learner or "xgboost") not in BOOSTERS:
            raise ValueError(f"--early-stopping needs one of these learners: {', '.join(BOOSTERS)}")
        return self

    @property
    def published_sources(self) -> tuple[Source, ...]:
        """What a published pipeline reads. Naming an embedding model asks for its embeddings."""
        embedded: tuple[Source, ...] = ("embeddings",) if self.embedding_model else ()
        return self.sources or ("structured", "answers", *embedded)

    @property
    def is_published(self) -> bool:
        """Whether these options ask for a published pipeline in place of the default model."""
        shared = {"framing", "sources"}
        return any(getattr(self, name) for name in Method.model_fields.keys() - shared)
