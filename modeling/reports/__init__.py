"""Self-contained HTML reports, written for a safety manager."""
