-- One row per departure that the timetable has on `dates`, unless several patterns leave then.
select
    timetable.route_id,
    timetable.direction_id::varchar as direction_id,
    dates.day_origin + to_seconds(timetable.start_s) as schedule_trip_start,
    min(timetable.pattern_id) as pattern_id
from {{ ref('timetable') }} as timetable
inner join {{ ref('service_dates') }} as dates using (service_key)
where dates.service_date in ({{ dates }})
group by all
having count(distinct timetable.pattern_id) = 1
