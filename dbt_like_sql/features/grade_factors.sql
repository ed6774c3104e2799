-- One row per route, direction and factor: how closely the grade (1 best, 4 worst) follows it.
-- A trip has the weather of its own hour or day.
with weather as (
    select * from {{ ref('weather_known') }}
    where is_ahead
),

trips as (
    select
        trips.route_id,
        trips.direction_id,
        list_position({{ grades }}, trips.grade) as grade,
        trips.stop_delay_s,
        trips.signal_delay_s,
        trips.road_delay_s,
        trips.vehicle_id as vehicle,
        trips.actual_trip_start < weather.valid_until as is_current,
        if(is_current, weather.temperature, null) as temperature,
        if(is_current, weather.precipitation, null) as precipitation,
        if(is_current, weather.visibility, null) as visibility,
        if(is_current, weather.condition, null) as weather
    from {{ ref('recent_trips') }} as trips
    asof left join weather on trips.actual_trip_start >= weather.valid_from
),

amounts as (
    select
        route_id,
        direction_id,
        factor,
        'pearson' as measure,
        count(*) as trips,
        1 as freedom,
        corr(grade, amount) as correlation,
        correlation ^ 2 as explained
    from trips
    unpivot (
        amount for factor in (
            stop_delay_s, signal_delay_s, road_delay_s, temperature, precipitation, visibility
        )
    )
    group by route_id, direction_id, factor
),

-- Vehicles and kinds of weather have no order, so numbering them would give any correlation.
labelled as (
    select
        *,
        avg(grade) over (partition by route_id, direction_id, factor, label) as label_mean
    from trips
    unpivot (label for factor in (vehicle, weather))
),

labels as (
    select
        route_id,
        direction_id,
        factor,
        'correlation ratio' as measure,
        count(*) as trips,
        count(distinct label) - 1 as freedom,
        var_pop(label_mean) / nullif(var_pop(grade), 0) as explained,
        -- Less what so many groups would explain by chance.
        sqrt(
            greatest(1 - (1 - explained) * (count(*) - 1) / nullif(count(*) - freedom - 1, 0), 0)
        ) as correlation
    from labelled
    group by route_id, direction_id, factor
    -- With a trip or two each, vehicles would seem to explain every grade.
    having count(*) >= 5 * count(distinct label)
),

factors as (
    select * from amounts
    union all by name
    select * from labels
)

select * from factors
where isfinite(explained) and freedom > 0 and trips > freedom + 1
order by route_id, direction_id, factor
