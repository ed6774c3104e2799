-- For the report: the trips found on each service day.
with trips as (
    select
        service_date,
        is_complete,
        -- A bus that was under way when the pings begin or end cannot be seen from end to end.
        actual_trip_start < min(actual_trip_start) over () + interval 3 minute
        or actual_trip_end > max(actual_trip_end) over () - interval 3 minute as is_at_an_end
    from {{ ref('trips_performed') }}
)

select
    service_date,
    count(*) filter (is_complete) as complete,
    count(*) - complete as partly_seen,
    count(*) filter (is_at_an_end and not is_complete) as cut_short
from trips
group by service_date
order by service_date
