-- One row per hour with weather. A day's reading stands for each of its hours, and any other for
-- those until the next, if that comes while it is still good.
with readings as (
    select
        *,
        epoch_us(valid_from) // 3600000000 as first_hour,
        epoch_us(valid_until) // 3600000000 - first_hour as good_hours,
        good_hours >= 23 as is_daily,
        lead(first_hour) over (order by valid_from) - first_hour as hours_to_next
    from {{ ref('weather_known') }}
    where is_ahead
),

spread as (
    select
        *,
        unnest(range(case
            when is_daily then good_hours
            when hours_to_next between 1 and good_hours then hours_to_next
            else 1
        end)) as hours_on
    from readings
),

hourly as (
    select
        first_hour + hours_on as unix_hour,
        avg(case
            when is_daily then precipitation / good_hours
            when hours_on = 0 then precipitation
        end) as precipitation,
        arg_max(condition, valid_from) as weather
    from spread
    group by all
)

select
    unix_hour,
    weather,
    -- A fixed span, because a duty that an accident cut short must not look different.
    avg(precipitation) over (
        order by unix_hour range between current row and 7 following
    ) as rainfall
from hourly
