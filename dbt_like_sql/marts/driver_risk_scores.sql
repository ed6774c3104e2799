-- One row per working driver, from `coming`: the rows of `driver_risk_outlook` with their rates.
with months as (
    select
        driver_id,
        min(period_start) as as_of,
        sum(exposure) as total,
        sum(rate * exposure) as expected,
        coalesce(weighted_avg(rate, nullif(exposure, 0)), avg(rate)) as rate,
        coalesce(sum(is_planned * exposure) / nullif(sum(exposure), 0), 0) as planned_share
    from coming
    group by driver_id
)

select
    driver_id,
    drivers.depot,
    months.as_of,
    months.expected,
    months.rate,
    months.total as exposure,
    months.planned_share,
    if({{ is_ranked }}, row_number() over in_fleet, null) as rank,
    if({{ is_ranked }} and drivers.depot is not null, row_number() over in_depot, null)
        as depot_rank
from months
left join {{ ref('driver_details') }} as drivers using (driver_id)
window
    in_fleet as (order by months.expected desc, driver_id asc),
    in_depot as (partition by drivers.depot order by months.expected desc, driver_id asc)
order by rank, driver_id
