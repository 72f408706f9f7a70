"""What the nodes of the verify DAG do, without Prefect."""
