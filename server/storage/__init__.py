"""The database: its schema and migrations, the recorder, queries and exports."""
