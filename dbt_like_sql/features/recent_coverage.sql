-- One row: how much of the service the latest month's findings rest on.
select
    min(service_date) as from_date,
    max(service_date) as to_date,
    count(distinct service_date) as days,
    count(distinct floor(epoch(actual_trip_start) / 3600)) as hours,
    count(*) as trips,
    count(*) filter (is_complete) as complete_trips
from {{ ref('trips_performed') }}
where service_date >= (select min(recent.service_date) from {{ ref('recent_trips') }} as recent)
