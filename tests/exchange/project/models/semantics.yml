semantic_models:
  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: sold_on}
    entities:
      - {name: sale, type: primary, expr: ticket}
      - {name: gardener, type: foreign, expr: who}
    dimensions:
      - {name: sold_on, type: time, type_params: {time_granularity: day}}
      - {name: outcome, type: categorical, expr: state}
      - {name: size, type: categorical, expr: "CASE WHEN price > 15 THEN 'big' ELSE 'small' END"}
    measures:
      - {name: price, agg: sum, label: Sticker value}
      - {name: gross, agg: sum, expr: price + dlv}
      - {name: sales, agg: count_distinct, expr: ticket}
      - {name: buyers, agg: count_distinct, expr: who}
  - name: gardeners
    model: ref('gardeners')
    entities:
      - {name: gardener, type: primary, expr: badge}
    dimensions:
      - {name: club, type: categorical}
    measures:
      - {name: members, agg: sum, expr: 1}

metrics:
  - name: takings
    label: Till total
    description: What was paid, with carriage.
    type: simple
    type_params: {measure: gross}
    filter: "{{ Dimension('sale__outcome') }} = 'paid'"
  - name: spend_per_buyer
    type: ratio
    type_params: {numerator: takings, denominator: buyers}
  - name: refunds
    type: derived
    type_params:
      expr: everything - takings
      metrics: [{name: gross, alias: everything}, takings]
  - name: takings_per_member
    type: ratio
    type_params: {numerator: takings, denominator: members}
  - name: running_takings
    type: cumulative
    type_params: {measure: gross}
