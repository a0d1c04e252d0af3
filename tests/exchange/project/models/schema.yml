version: 2

models:
  - name: sales
    description: One row for each plant sold.
    columns:
      - name: ticket
        data_tests: [unique, not_null]
      - name: who
        tests:
          - relationships:
              arguments: {to: "ref('gardeners')", field: badge}
      - name: state
        description: '{{ doc("sale_state") }}'
        tests: [unique]
      - name: dlv
        description: Carriage charged (EUR)
      - name: gone
  - name: gardeners
    columns:
      - name: badge
        tests: [unique]
      - name: plot
        config:
          meta: {contains_pii: true}
  - name: greenhouses
