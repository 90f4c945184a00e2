"""Alembic's entry point. `featurestore.schema` supplies the connection and its transaction."""

from alembic import context

from featurestore.dialect import backend
from featurestore.schema import VERSION_TABLE

connection = context.config.attributes["connection"]
context.configure(
    connection=connection,
    version_table=VERSION_TABLE,
    version_table_schema=backend(connection).public_schema,
    transactional_ddl=True,
)
context.run_migrations()
