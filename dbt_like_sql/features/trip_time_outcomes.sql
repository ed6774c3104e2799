-- The loss of each version's first score of each trip, wherever the files now have that trip.
with first_scores as (
    select distinct on (model_version, pattern_id, vehicle_id, actual_trip_start, run_time_s) *
    from {{ issued }}
    where is_unseen
    order by scored_at
)

select
    scores.model_version,
    trips.actual_trip_start as happened_at,
    abs(trips.run_time_s - scores.predicted_s) as loss
from {{ ref('finished_trips') }} as trips
inner join first_scores as scores
    on
        trips.pattern_id = scores.pattern_id
        and trips.vehicle_id is not distinct from scores.vehicle_id
        and trips.actual_trip_start = scores.actual_trip_start
        and trips.run_time_s = scores.run_time_s
