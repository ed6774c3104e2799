-- Of the readings whose local time came twice, as the clocks went back, those of the second pass.
-- A file runs forwards or backwards, a station at a time or with all its stations at each time.
with times as (
    select
        file,
        line,
        epoch({{ time }}) as seconds,
        sign(seconds - lag(seconds) over (partition by file order by line)) as step
    from {{ table }}
    where file in (select twice.file from twice)
),

runs as (
    select
        *,
        count_if(step is distinct from 0) over (partition by file order by line) as run
    from times
),

steps as (
    select
        file,
        sum(step) as step,
        count(*) as copies
    from runs
    group by file, run
),

files as (
    select
        file,
        if(sum(step) < 0, -1, 1) as flow,
        mode(copies order by copies) as stations
    from steps
    group by file
),

ordered as (
    select
        *,
        line * flow as place,
        line - row_number() over (partition by file order by line) as stretch
    from twice
    inner join files using (file)
),

restarts as (
    select
        *,
        seconds < lag(seconds) over (partition by file, stretch order by place)
        or row_number() over (partition by file, stretch, seconds order by place) > stations
            as is_restart
    from ordered
)

select
    file,
    line,
    later
from restarts
qualify bool_or(is_restart) over (partition by file, stretch order by place)
