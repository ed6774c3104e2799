-- Rows shaped like the `trips` source, as departures to predict. A row has the pattern that it
-- would have if it were loaded. Where that one has never run, it gets the one of its route and
-- direction that is nearest in scheduled time, or else the commonest.
with only_route as (
    select if(count(distinct coalesce(route_id, '')) = 1, min(route_id), null) as route_id
    from {{ ref('route_patterns') }}
),

given as (
    select
        trips.* exclude (route_id, actual_trip_start),
        coalesce(trips.route_id, only_route.route_id) as route_id,
        coalesce(actual_trip_start, schedule_trip_start) as actual_trip_start,
        if(
            schedule_trip_end > schedule_trip_start,
            epoch(schedule_trip_end) - epoch(schedule_trip_start),
            null
        ) as scheduled_s
    from {{ ref('trips') }} as trips
    cross join only_route
)

select
    given.line,
    given.route_id,
    given.vehicle_id,
    given.schedule_trip_start,
    given.scheduled_s,
    given.actual_trip_start,
    given.actual_trip_start as known_at,
    coalesce(scheduled.pattern_id, known.pattern_id, {{ own_pattern }}) as pattern_id,
    -- Outside the history that the model carries, the trips just before are not known.
    given.actual_trip_start
    not between {{ history_starts }} and {{ history_ends }} + interval 1 hour as is_ahead
from given
left join {{ ref('scheduled_patterns') }} as scheduled
    using (route_id, direction_id, schedule_trip_start)
left join {{ ref('route_patterns') }} as known
    on
        (given.route_id is not distinct from known.route_id)
        and coalesce(given.direction_id = known.direction_id, true)
        and (given.pattern_id is null or known.pattern_id in (given.pattern_id, {{ own_pattern }}))
qualify
    row_number() over (
        partition by given.line
        order by
            (known.pattern_id = {{ own_pattern }}) desc,
            (given.direction_id is distinct from known.direction_id) asc,
            abs(given.scheduled_s - known.scheduled_s) asc,
            known.trips desc,
            known.pattern_id asc
    ) = 1
