"""MariaDB, Spark and other warehouses."""
