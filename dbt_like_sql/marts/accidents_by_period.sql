-- Two rows: the given periods that began in the newest month with outcomes, then in the one before.
select
    date_trunc('month', period_start)::date as starts_in,
    sum(accidents) as accidents,
    sum(exposure) as exposure
from {{ ref('driver_risk_features') }}
where accidents is not null
group by all
order by starts_in desc
limit 2
