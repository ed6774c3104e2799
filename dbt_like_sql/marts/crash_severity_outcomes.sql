-- The loss of each version's first score of each row, wherever the files now have that row.
with first_scores as (
    select distinct on (model_version, row_key) *
    from {{ issued }}
    order by scored_at
),

probabilities as (
    unpivot first_scores
    on columns('^probability_')
    into name level value probability
)

select
    probabilities.model_version,
    crashes.occurred_at as happened_at,
    -ln(greatest(probabilities.probability, 1e-15)) as loss
from {{ ref('graded_crashes') }} as crashes
inner join probabilities using (row_key)
where probabilities.level = 'probability_' || probabilities.severity
