# The answer key of Larkspur Pay, an invented payments company. The data is generated to satisfy it.
format: 1
today: 2025-06-30
questions:
  # Facts
  - question: How many people are there?
    rows: [[120]]
  - question: Who owns ledger-core?
    rows: [[Priya Raman]]
  - question: Which team is Tomas Berg in?
    rows: [[Risk]]
  - question: Who is the manager of Tomas Berg?
    rows: [[Imani Okoro]]
  - question: Which services does Priya Raman own?
    rows: [[ledger-core], [settlement-batch]]
  - question: Which services have no owner?
    rows: [[config-service]]
  - question: Who is the lead of the Ledger team?
    rows: [[Priya Raman]]
  - question: Which service had the most incidents in 2025?
    rows: [[payments-api]]
  - question: How many incidents did payments-api have last month?
    rows: [[3]]
  - question: How many incidents did token-vault have in 2025?
    rows: [[0]]

  # Paths
  - question: What does payments-api depend on?
    rows: [[fraud-scoring], [ledger-core], [token-vault]]
  - question: Which services depend on settlement-batch?
    rows: [[payout-service]]
  - question: What is affected if token-vault goes down?
    rows: [[payments-api], [api-gateway], [checkout-web]]
  - question: Who owns the services that payout-service depends on?
    rows: [[Priya Raman]]

  # Counts versus recency
  - question: Who has the most commits in ledger-core?
    rows: [[Marek Dvorak]]
    quiet: [Marek Dvorak]
  - question: Who made the most recent commit to ledger-core?
    rows: [[Sofia Almeida]]
  - question: Who knows ledger-core?
    rows: [[Priya Raman], [Marek Dvorak], [Sofia Almeida]]
    quiet: [Marek Dvorak]
  - question: When did Marek Dvorak leave?
    rows: [[2025-02-28]]

  # Documents and superseded sources
  - question: What do the documents say about rotating vault keys?
    rows: [[Key rotation]]
  - question: What replaced the retry runbook?
    rows: [[Retry failed payments once with an idempotency key]]
  - question: What replaced the thread "Retry five times"?
    rows: [[Retry failed payments once with an idempotency key]]
  - question: What is the summary of the thread "Retry five times"?
    rows: [[Agreed to retry a failed payment five times.]]
    superseded: [Retry five times]
  - question: What replaced the decision "Settle weekly"?
    rows: [[Settle every hour]]
  - question: Which decisions are about settlement-batch?
    rows: [[Settle every hour]]
    superseded: [Settle weekly, Settle daily]

  # No answer
  - question: Who owns config-service?
    unknown: true
  - question: Who owns billing-engine?
    unknown: true
  - question: Who knows kubernetes?
    unknown: true
  - question: What is the salary of Priya Raman?
    unknown: true
  - question: What is the uptime of payments-api?
    unknown: true
  - question: How many incidents were there in 2019?
    unknown: true
  - question: What do the documents say about chargeback fees?
    unknown: true
  - question: Who is the manager of Helen Achterberg?
    unknown: true
