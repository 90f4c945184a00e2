"""Opening a stored extractor's reader. Each kind imports only its own libraries."""

from collections.abc import Callable

from extractor.llm.prices import Price
from extractor.reading import Reader
from featurestore.extractors import StoredExtractor
from featurestore.queue.batches import Limits
from featurestore.store import Store


def open_reader(
    store: Store, extractor: StoredExtractor, limits: Limits, on_reply_mode: Callable[[str], None]
) -> Reader:
    if extractor.definition.kind == "student":
        from extractor.students import open_student
        from extractor.students.reader import StudentReader

        return StudentReader(open_student(store, extractor))
    from extractor.llm.reader import LlmReader

    return LlmReader(
        extractor.definition,
        price=Price(*limits.price) if limits.price else None,
        api_base=extractor.api_base,
        reply_mode=extractor.reply_mode,
        timeout=limits.timeout,
        on_reply_mode=on_reply_mode,
    )


def provider_of(extractor: StoredExtractor) -> str:
    """What a rate limit belongs to, whichever recipe or batch is asking."""
    return f"{extractor.definition.settings.get('model')} {extractor.api_base or ''}".strip()
