name: nursery
models:
  nursery:
    +materialized: table
