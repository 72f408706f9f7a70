"""DuckDB: migrations, views and every SQL statement that claimflow runs."""
