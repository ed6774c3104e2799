-- One row per trip with a run time, from pings or from the `trips` source, and what is wrong
-- with it, if anything.
with from_pings as (
    select
        trip_id_performed,
        pattern_id,
        route_id,
        direction_id::varchar as direction_id,
        vehicle_id,
        schedule_trip_start,
        schedule_trip_end,
        actual_trip_start,
        actual_trip_end,
        run_time_s,
        service_date
    from {{ ref('trips_performed') }}
    where is_complete
),

given as (
    select
        *,
        (actual_trip_start::timestamp - {{ day_starts }})::date as service_date,
        coalesce(run_time_s, epoch(actual_trip_end) - epoch(actual_trip_start)) as seconds
    from {{ ref('trips') }}
),

-- A row of the source has the pattern of its departure in the timetable…
departures as (
    select * from {{ scheduled_patterns }}
),

-- …or else the only one that its route and direction have.
known_patterns as (
    select
        route_id,
        direction_id,
        pattern_id
    from {{ ref('timetable') }}
    union distinct
    select
        route_id,
        direction_id,
        pattern_id
    from {{ ref('patterns') }}
),

only_patterns as (
    select
        route_id,
        direction_id::varchar as direction_id,
        min(pattern_id) as pattern_id
    from known_patterns
    group by all
    having count(*) = 1
),

heard as (
    select distinct
        service_date,
        route_id
    from from_pings
),

from_source as (
    select
        given.* exclude (seconds, pattern_id, actual_trip_end, run_time_s),
        given.seconds as run_time_s,
        coalesce(
            departures.pattern_id,
            if(given.pattern_id is null, only_patterns.pattern_id, null),
            {{ own_pattern }}
        ) as pattern_id,
        -- Where a row gives both an end and a run time, it was not over before either.
        greatest(
            given.actual_trip_end,
            given.actual_trip_start + to_seconds(least(greatest(given.seconds, 0), 86400))
        ) as actual_trip_end
    from given
    left join departures using (route_id, direction_id, schedule_trip_start)
    left join only_patterns using (route_id, direction_id)
    -- On a day when a route has pings, the source's rows are the same trips again.
    anti join heard
        on
            given.service_date = heard.service_date
            and coalesce(given.route_id, heard.route_id) = heard.route_id
),

trips as (
    select * from from_pings
    union all by name
    select * from from_source
),

-- A trip is judged by those that ended before it, so no later trip changes the verdict.
compared as (
    select
        *,
        if(count(*) over earlier >= 5, median(run_time_s) over earlier, null) as usual_s
    from trips
    window earlier as (
        partition by pattern_id order by actual_trip_end, actual_trip_start, run_time_s
        rows between 50 preceding and 1 preceding
    )
),

past as (
    select
        service_date,
        count(*) >= least(5, median(count(*)) over () / 10) as is_busy
    from trips
    where actual_trip_start <= now()
    group by service_date
)

select
    * exclude (schedule_trip_end),
    if(
        schedule_trip_end > schedule_trip_start,
        epoch(schedule_trip_end) - epoch(schedule_trip_start),
        null
    ) as scheduled_s,
    case
        when run_time_s is null then 'The trip has no end and no run time.'
        -- A mistyped year would otherwise become the date that forecasts start from.
        when service_date > (select max(past.service_date) filter (is_busy) from past) + 90
            then 'The trip is dated long after the rest.'
        when run_time_s <= 0 then 'The trip does not end after it starts.'
        when run_time_s < 60 then 'The run time is under a minute.'
        when run_time_s < usual_s / 5 then 'The run time is under a fifth of the usual one.'
        when run_time_s >= 86400 then 'The run time is a day or more.'
        when usual_s is null and run_time_s > 12 * 3600 then 'The run time is over 12 hours.'
        when run_time_s > 6 * 3600 and run_time_s > 5 * usual_s
            then 'The run time is over 6 hours, and over five times the usual one.'
    end as problem
from compared
