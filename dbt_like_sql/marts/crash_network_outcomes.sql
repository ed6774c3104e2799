-- Each version's loss on each row, wherever the files now have that row.
with scores as (
    select distinct on (model_version, row_key) * from {{ issued }}
)

select
    scores.model_version,
    crashes.occurred_at as happened_at,
    scores.relative_log_loss as loss
from {{ ref('graded_crashes') }} as crashes
inner join scores using (row_key)
