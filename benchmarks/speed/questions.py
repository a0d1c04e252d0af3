"""Questions about the shop, each with the SQL that a person would write for it.

`{}` takes a number, so that each asking is a new question and nothing is replayed.
"""

from typing import NamedTuple


class Question(NamedTuple):
    words: str
    sql: str


JOIN = Question(
    "What is the total amount by country for orders with amount above {}?",
    "SELECT country, SUM(amount) FROM orders JOIN customers USING (customer_id) "
    "WHERE amount > {} GROUP BY 1 ORDER BY 2 DESC",
)
PEOPLE = Question(
    "Top 5 employees by total amount for orders with amount above {}",
    "SELECT name, SUM(amount) FROM orders JOIN employees USING (employee_id) "
    "WHERE amount > {} GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
)
MONTHS = Question(
    "Average amount per month for orders with amount above {}",
    "SELECT date_trunc('month', order_date), AVG(amount) FROM orders "
    "WHERE amount > {} GROUP BY 1 ORDER BY 1",
)
COUNT = Question(
    "How many orders from Kenya in March 2025 had an amount over {}?",
    "SELECT COUNT(*) FROM orders JOIN customers USING (customer_id) WHERE country = 'Kenya' "
    "AND order_date >= '2025-03-01' AND order_date < '2025-04-01' AND amount > {}",
)
KINDS = {
    "total over a join": JOIN,
    "ranking of people": PEOPLE,
    "monthly series, with its chart": MONTHS,
    "count in a period": COUNT,
}
