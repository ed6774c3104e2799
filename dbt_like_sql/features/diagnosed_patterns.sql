-- The patterns with enough trips and grades in the latest month for a forest, busiest first.
select
    pattern_id,
    route_id,
    count(*) as trips,
    count(distinct service_date) as days
from {{ ref('recent_trips') }}
group by all
having count(*) >= {{ fewest }} and count(distinct grade) > 1
order by trips desc, pattern_id asc
