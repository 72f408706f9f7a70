"""Prefect tasks: one thin wrapper for each node of a DAG."""
