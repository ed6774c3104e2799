-- The files whose many times go round from one to twelve o'clock, and never further.
with clocks as (
    select
        file,
        hour(timezone({{ zone }}, {{ time }})) as clock_hour
    from {{ table }}
    where {{ precision }} in ('hour', 'minute')
)

select file
from clocks
group by file
having
    count(*) >= 50 and bool_and(clock_hour between 1 and 12) and count(distinct clock_hour) = 12
order by file
