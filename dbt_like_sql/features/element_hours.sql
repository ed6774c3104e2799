-- One row per element of a route and direction, month and hour of the day: sums over its passes.
with two_months as (
    select
        *,
        if(trip_id_performed in (select trip_id_performed from {{ ref('recent_trips') }}), 0, 1)
            as months_ago
    from {{ ref('trip_health') }}
    where service_date >= (
        select max(recent.service_date) + 1 - interval 2 month
        from {{ ref('recent_trips') }} as recent
    )
),

trips as (
    select
        trip_id_performed,
        months_ago,
        -- Within a pattern, so that a longer branch is not taken for an unreliable one.
        run_time_s - avg(run_time_s) over (partition by pattern_id, months_ago) as above_mean_s
    from two_months
)

select
    delays.route_id,
    delays.direction_id,
    delays.element_id,
    trips.months_ago,
    hour(delays.entered_at) as hour,
    count(*) as passes,
    sum(delays.delay_s) as total_delay_s,
    sum(delays.delay_s ^ 2) as squared_delay,
    sum(delays.time_s * trips.above_mean_s) as co_moment
from {{ ref('trip_delays') }} as delays
inner join trips using (trip_id_performed)
group by all
