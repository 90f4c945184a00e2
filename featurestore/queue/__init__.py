"""The record of extraction: what is pending, leased or failed, and what it has cost."""
