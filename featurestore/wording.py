"""Figures as messages and reports write them."""

_SHOWN_DIGITS = 3


def counted(count: int, noun: str) -> str:
    """Such as "1 call" or "1,200 calls"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(amount: float) -> str:
    """In cents, but a call often costs far less than one, so small sums keep three digits."""
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    digits = f"{float(f'{amount:.{_SHOWN_DIGITS}g}'):.9f}"
    return f"${digits.rstrip('0'):0<4}"


def time_taken(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
