"""Real PostgreSQL, MariaDB and Spark for the tests, all on loopback."""
