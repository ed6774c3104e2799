-- One row per route and direction in the latest month: its name, commonest pattern and mean trip.
with commonest as (
    select
        route_id,
        direction_id,
        pattern_id
    from {{ ref('recent_trips') }}
    group by route_id, direction_id, pattern_id
    qualify
        row_number() over (partition by route_id, direction_id order by count(*) desc, pattern_id)
        = 1
),

means as (
    select
        any_value(commonest.pattern_id) as pattern_id,
        count(*) as trips,
        avg(trips.run_time_s) as run_time_s,
        avg(trips.stop_delay_s) as stop_delay_s,
        avg(trips.signal_delay_s) as signal_delay_s,
        avg(trips.road_delay_s) as road_delay_s,
        avg((trips.grade = 'unhealthy')::int) as unhealthy_share
    from {{ ref('recent_trips') }} as trips
    inner join commonest
        on
            trips.route_id = commonest.route_id
            and trips.direction_id is not distinct from commonest.direction_id
    group by trips.route_id, trips.direction_id
)

select
    means.*,
    patterns.route_id,
    patterns.direction_id,
    patterns.route_name,
    patterns.name,
    (
        select sum(places.bus_hours_per_day)
        from {{ ref('bottlenecks') }} as places
        where
            places.route_id = patterns.route_id
            and places.direction_id is not distinct from patterns.direction_id
    ) as bus_hours_per_day
from means
inner join {{ ref('patterns') }} as patterns using (pattern_id)
order by bus_hours_per_day desc, pattern_id asc
