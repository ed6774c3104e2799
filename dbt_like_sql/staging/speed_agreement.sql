-- For each file, the speed that vehicles report against the speed at which their positions move.
with sampled as (
    select
        file,
        line,
        vehicle_id,
        epoch(event_timestamp) as seconds,
        latitude,
        longitude,
        speed
    from {{ table }}
    where
        file in (select unnest({{ files }}))
        and line <= {{ last_line }}
        and latitude is not null
        and speed is not null
    order by hash(vehicle_id), line, file
    limit {{ fixes }}
),

fixes as (
    -- One in twenty seconds, or the noise of GPS would pass for movement.
    select distinct on (file, vehicle_id, floor(seconds / 20)) *
    from sampled
    order by line
),

legs as (
    select
        file,
        seconds - lag(seconds) over same_vehicle as time_s,
        (speed + lag(speed) over same_vehicle) / 2 as reported,
        111195 * sqrt(
            pow(latitude - lag(latitude) over same_vehicle, 2)
            + pow((longitude - lag(longitude) over same_vehicle) * cos(radians(latitude)), 2)
        ) as distance_m
    from fixes
    window same_vehicle as (partition by vehicle_id order by seconds)
)

select
    file,
    median(reported * time_s / distance_m) as ratio
from legs
-- Neither a standing bus, for which some trackers repeat its last speed, nor a jump.
where time_s between 10 and 130 and distance_m between 2 * time_s and 40 * time_s
group by file
having count(*) >= 20
order by file
