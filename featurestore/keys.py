"""The hashes under which answers are stored. Changing one would orphan every stored answer."""

from hashlib import sha256


def text_key(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def report_key(dataset_id: int, incident_id: str, text: str) -> str:
    """For imported answers. It depends on no masking, and survives a corrected field."""
    return text_key(f"{dataset_id}\0{incident_id}\0{text}")


def incident_hash(incident_id: str) -> str:
    """All that is kept of an erased incident, whose id may itself identify someone."""
    return text_key(f"erased\0{incident_id}")
