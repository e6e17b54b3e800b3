models:
  - name: orders
    description: One row for each order, cancelled ones too.
    columns:
      - name: amt
        description: Invoice value
      - name: channel
        description: "Where it was taken. {% raw %}{{ 6 * 7 }}{% endraw %} is not a channel."
      - name: placed_with
        data_tests:
          - relationships:
              arguments:
                to: ref('customers')
                field: account_no
  - name: customers
    description: Everyone with an account.
  - name: calendar
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day
