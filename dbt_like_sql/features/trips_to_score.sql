-- The trips with no score yet. Unseen ones that have one come too, because the new ones' intervals
-- follow their errors.
select
    *,
    actual_trip_start > {{ last_seen }} as is_unseen
from {{ trips }}
where is_new or is_unseen
