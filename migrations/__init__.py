"""Alembic migrations, installed as `featurestore.migrations`."""
