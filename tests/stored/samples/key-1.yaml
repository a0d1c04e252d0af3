format: 1
questions:
  - question: Is it raining?
    unknown: true
    tables:
      txn: [txn_id, loc, st, amt, qty, op]
      txn_2019: [txn_id]
  - question: What are the total takings?
    sql: SELECT SUM(amt) FROM txn WHERE st = 'P'
    tables:
      txn: [txn_id, loc, st, amt, qty, op]
  - question: Takings in Leeds
    sql: SELECT SUM(amt) FROM txn WHERE st = 'P' AND loc = 'Leeds'
    tables:
      txn: [txn_id, loc, st, amt, qty, op]
  - question: How many txn are there for each branch?
    sql: SELECT loc, COUNT(*) FROM txn GROUP BY loc
    tables:
      txn: [txn_id, loc, st, amt, qty, op]
  - question: Highest amt by branch
    sql: SELECT loc, MAX(amt) FROM txn GROUP BY loc
    tables:
      txn: [txn_id, loc, st, amt, qty, op]
