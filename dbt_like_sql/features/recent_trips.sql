-- The graded trips of the month that ends on the last service date. A calendar month would be two
-- days long in a run on the 3rd.
select *
from {{ ref('trip_health') }}
where service_date >= (
    select max(health.service_date) + 1 - interval 1 month from {{ ref('trip_health') }} as health
)
