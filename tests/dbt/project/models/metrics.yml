semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: ordered_on}
    entities:
      - {name: order, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: placed_with}
    dimensions:
      - {name: ordered_on, type: time, type_params: {time_granularity: day}}
      - {name: delivered_on, type: time, type_params: {time_granularity: day}}
      - {name: state, type: categorical, expr: status}
      - {name: channel, type: categorical, description: How the order reached us.}
    measures:
      - {name: order_total, agg: sum, expr: amt}
      - {name: order_count, agg: sum, expr: "1"}
      - {name: delivered_value, agg: sum, expr: amt, agg_time_dimension: delivered_on}
      - {name: cost_total, agg: sum, expr: cost_cents / 100.0}
      - {name: gifts, agg: sum_boolean, expr: is_gift}
      - {name: buyer_count, agg: count_distinct, expr: placed_with}
      - {name: deliveries, agg: count, expr: delivered_on}
      - {name: typical_basket, agg: median, expr: amt}
      - {name: big_basket, agg: percentile, expr: amt, agg_params: {percentile: 0.9}}
      - {name: rounded_takings, agg: sum, expr: "round(amt, -1)"}
  - name: customers
    model: ref('customers')
    entities:
      - {name: customer, type: primary, expr: account_no}
    dimensions:
      - {name: segment, type: categorical}
      - {name: is_internal, type: categorical}
  - name: stock
    model: ref('stock')
    primary_entity: stock_count
    defaults: {agg_time_dimension: counted_on}
    dimensions:
      - {name: counted_on, type: time, type_params: {time_granularity: day}}
    measures:
      - name: pots_held
        agg: sum
        expr: pots
        non_additive_dimension: {name: counted_on, window_choice: max}

metrics:
  - name: revenue
    label: Revenue
    description: What outside customers ordered and did not cancel.
    type: simple
    type_params:
      measure:
        name: order_total
        filter: "{{ Dimension('order__state') }} != 'cancelled'"
    filter: "not {{ Dimension('customer__is_internal') }}"
  - name: trade_rev
    label: Trade revenue
    type: simple
    type_params: {measure: order_total}
    filter:
      - "{{ Dimension('order__state') }} != 'cancelled'"
      - "{{ Dimension('customer__segment') }} in ('trade')"
  - name: orders
    label: Orders
    type: simple
    type_params: {measure: order_count}
    filter: "{{ Dimension('order__state') }} != 'cancelled' and not {{ Dimension('customer__is_internal') }}"
  - name: buyers
    label: Buyers
    type: simple
    type_params: {measure: buyer_count}
    filter: "{{ Dimension('order__state') }} = 'delivered'"
  - name: spring_takings
    label: Spring takings
    type: simple
    type_params: {measure: order_total}
    filter: "{{ TimeDimension('metric_time', 'month') }} >= '2026-03-01'"
  - name: costs
    label: Costs
    type: simple
    type_params: {measure: cost_total}
  - name: average_order_value
    label: Average order value
    type: ratio
    type_params: {numerator: revenue, denominator: orders}
  - name: web_share
    label: Web share
    type: ratio
    type_params:
      numerator: {name: revenue, filter: "{{ Dimension('order__channel') }} = 'web'", alias: web}
      denominator: revenue
  - name: profit
    label: Profit
    type: derived
    type_params:
      expr: income - costs
      metrics: [{name: revenue, alias: income}, {name: costs}]
  - name: revenue_momentum
    label: Revenue momentum
    type: derived
    type_params:
      expr: revenue - earlier
      metrics: [{name: revenue}, {name: revenue, alias: earlier, offset_window: 1 month}]
  - name: running_revenue
    label: Running revenue
    type: cumulative
    type_params:
      measure: order_total
      cumulative_type_params: {window: 30 days}
  - name: gift_conversion
    label: Gift conversion
    type: conversion
    type_params:
      conversion_type_params:
        base_measure: order_count
        conversion_measure: buyer_count
        entity: customer
  - name: pots
    label: Pots
    type: simple
    type_params: {measure: pots_held}
  - name: loyal_revenue
    label: Loyal revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Metric('orders', group_by=['customer']) }} > 1"
