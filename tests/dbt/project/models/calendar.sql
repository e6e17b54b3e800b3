select cast(range as date) as date_day from range(date '2026-01-01', date '2026-05-01', interval 1 day)
