-- The stretches of time that some files have rows in, in microseconds since 1970. A tracker with a
-- wrong clock adds a short stretch, where one span would take in all that lies between.
with days as (
    select
        epoch_us({{ time }}) // 86400000000 as day_number,
        min(epoch_us({{ time }})) as first_us,
        max(epoch_us({{ time }})) as last_us
    from {{ table }}
    where file in (select unnest({{ files }}))
    group by day_number
),

stretches as (
    select
        *,
        day_number - row_number() over (order by day_number) as stretch
    from days
),

numbered as (
    -- The twentieth takes in the rest.
    select
        *,
        least(dense_rank() over (order by stretch), 20) as stretch_number
    from stretches
)

select
    min(first_us) as first_us,
    max(last_us) as last_us
from numbered
group by stretch_number
