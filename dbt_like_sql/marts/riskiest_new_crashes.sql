-- For the report: of the crashes that were given reasons, the likeliest to be at the worst level.
select
    coalesce(crash_id, file || ', line ' || line) as crash,
    occurred_at,
    severity,
    {{ probability | identifier }} as probability,
    reasons
from {{ ref('crash_severity_scores') }}
where reasons is not null
order by 4 desc, file asc, line asc
limit 20
