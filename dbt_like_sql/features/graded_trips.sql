-- One row per trip of a pattern in the latest month: its grade, and its delay at each element.
with trips as (
    select *
    from {{ ref('recent_trips') }}
    where list_contains({{ pattern_ids }}, pattern_id)
    qualify
        row_number() over (partition by pattern_id order by md5(trip_id_performed)) <= {{ most }}
)

select
    trips.pattern_id,
    trips.service_date,
    list_position({{ grades }}, trips.grade) - 1 as grade,
    list(delays.delay_s::float order by delays.element_sequence) as delays_s
from trips
inner join {{ ref('trip_delays') }} as delays using (trip_id_performed)
group by trips.pattern_id, trips.service_date, trips.grade, trip_id_performed
order by trips.pattern_id, trip_id_performed
