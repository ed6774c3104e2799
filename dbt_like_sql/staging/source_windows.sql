-- A source's rows, in windows numbered back from its newest date.
select
    *,
    floor((epoch({{ newest }}) - epoch({{ date }})) / 86400 / {{ window_days }}) as window_number
from {{ source }}
where {{ date }} <= {{ newest }} and {{ date }} > {{ newest }} - to_hours(24 * 13 * {{ window_days }})
