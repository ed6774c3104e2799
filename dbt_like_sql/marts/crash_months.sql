-- For the report: records by month. Those with no month share one row.
with crashes as (
    select
        severity,
        occurred_at_precision,
        plausibly_on,
        if(occurred_at_precision = 'year', null, date_trunc('month', plausibly_on)) as month
    from {{ ref('graded_crashes') }}
)

select
    month,
    count(*) as records,
    count_if(severity = {{ worst }})::bigint as worst,
    min(plausibly_on) as first_on,
    max(plausibly_on) as last_on,
    -- The oldest and the newest month count if their records reach its ends, or have no days.
    bool_and(occurred_at_precision = 'month') or (
        (month > min(month) over () or day(first_on) <= 4)
        and (month < max(month) over () or day(last_on) >= 27)
    ) as is_whole
from crashes
group by month
order by month
