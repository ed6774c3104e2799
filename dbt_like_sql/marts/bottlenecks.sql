-- One row per element of a route and direction, over the latest month.
with patterns as (
    select
        pattern_id,
        count(*) as trips
    from {{ ref('recent_trips') }}
    group by pattern_id
),

routes as (
    select
        route_id,
        count(distinct service_date) as days,
        min(service_date) as from_date,
        max(service_date) as to_date
    from {{ ref('recent_trips') }}
    group by route_id
),

held as (
    -- Long dwells of buses that were ahead of time at a timepoint.
    select
        pattern_id,
        pattern_stop_sequence,
        sum(least(dwell, epoch(schedule_departure_time) - epoch(actual_arrival_time))) as held_s
    from {{ ref('stop_visits') }}
    semi join {{ ref('recent_trips') }} using (trip_id_performed)
    where timepoint and dwell >= 60 and actual_arrival_time < schedule_departure_time
    group by all
),

laid_out as (
    select
        elements.*,
        patterns.trips,
        importances.importance,
        held.held_s,
        elements.start_m = 0 and elements.end_m < 300 as leaves_terminal,
        -- A stop in the first half of a signal's zone: the bus may wait there for green.
        elements.start_m < last_value(
            if(
                elements.element_kind = 'signal', (elements.start_m + elements.end_m) / 2, null
            ) ignore nulls
        ) over (partition by pattern_id order by element_sequence) as is_near_side
    from {{ ref('route_elements') }} as elements
    inner join patterns using (pattern_id)
    left join {{ ref('element_importance') }} as importances using (pattern_id, element_id)
    left join held using (pattern_id, pattern_stop_sequence)
),

places as (
    -- An element that several patterns share is described as the commonest of them has it.
    select
        * exclude (importance, held_s),
        sum(importance * trips) over element
        / sum(trips) filter (importance is not null) over element as importance,
        coalesce(sum(held_s) over element, 0) as held_s
    from laid_out
    window element as (partition by route_id, direction_id, element_id)
    qualify row_number() over (element order by trips desc, pattern_id asc) = 1
),

hours as (
    select
        *,
        sum(total_delay_s) over two_hours as two_hours_delay_s,
        sum(passes) over two_hours as two_hours_passes
    from {{ ref('element_hours') }}
    window two_hours as (
        partition by route_id, direction_id, element_id, months_ago
        order by hour range between current row and 1 following
    )
),

months as (
    select
        route_id,
        direction_id,
        element_id,
        months_ago,
        sum(passes) as passes,
        round(sum(total_delay_s), 3) as total_delay_s,
        sum(total_delay_s) / sum(passes) as delay_s,
        sum(co_moment) as co_moment,
        (sum(squared_delay) / sum(passes) - delay_s ^ 2) / sum(passes) as squared_error,
        first(hour order by two_hours_delay_s desc, hour asc) as worst_hour,
        first(two_hours_delay_s / two_hours_passes order by two_hours_delay_s desc, hour asc)
            as worst_hours_delay_s
    from hours
    group by all
),

latest as (
    select
        *,
        delay_s - lead(delay_s) over element as change_s,
        least(passes, lead(passes) over element) >= 30
        and change_s ^ 2 > 9 * (squared_error + lead(squared_error) over element) as is_clear_change
    from months
    window element as (partition by route_id, direction_id, element_id order by months_ago)
    qualify months_ago = 0
),

ranked as (
    select
        *,
        row_number() over (direction order by total_delay_s desc, element_id asc) as rank,
        -- Elements' times add up to the run time, so their covariances add up to its variance.
        if(sum(co_moment) over direction > 0.5, co_moment / sum(co_moment) over direction, null)
            as variance_share,
        greatest(total_delay_s, 0)
        / nullif(sum(greatest(total_delay_s, 0)) over direction, 0) as delay_share
    from latest
    window direction as (partition by route_id, direction_id)
)

select
    ranked.*,
    places.element_kind,
    places.name,
    places.latitude,
    places.longitude,
    places.importance,
    routes.from_date,
    routes.to_date,
    places.end_m - places.start_m as length_m,
    ranked.total_delay_s / 3600 / routes.days as bus_hours_per_day,
    format('{:02d}:00–{:02d}:00', ranked.worst_hour, (ranked.worst_hour + 1) % 24 + 1)
        as worst_hours,
    case
        when ranked.delay_s < 1 then null
        when places.element_kind = 'signal' then 'signal priority or a queue jump'
        when places.element_kind = 'road' and places.leaves_terminal
            then 'clear the way out of the terminal'
        when
            places.held_s > ranked.total_delay_s / 2
            then 'trim the schedule: early buses wait here'
        when places.element_kind = 'stop' and ranked.delay_s > 150
            then 'look for layovers or driver changes here'
        when
            places.element_kind = 'stop' and places.is_near_side
            then 'move the stop past the signal, or speed up boarding'
        when places.element_kind = 'stop' then 'speed up boarding: all doors, fares paid beforehand'
        when ranked.worst_hours_delay_s > 1.5 * ranked.delay_s then 'a bus lane in the worst hours'
        when
            ranked.variance_share > 3 * ranked.delay_share
            then 'find what blocks it now and then, and enforce'
        else 'an all-day bus lane'
    end as remedy
from ranked
inner join places
    on
        ranked.route_id = places.route_id
        and ranked.direction_id is not distinct from places.direction_id
        and ranked.element_id = places.element_id
inner join routes on ranked.route_id = routes.route_id
order by ranked.route_id, ranked.direction_id, ranked.rank
