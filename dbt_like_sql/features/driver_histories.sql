-- One row per row of `moments`: its columns, and what was known of that driver just before it.
{% set day = 86400000000 %}
with moments as materialized (
    select * from {{ moments }}
),

spans as (
    select
        driver_id,
        min(date) - 30 as first_day,
        max(date) - first_day as days
    from moments
    group by driver_id
),

-- A row for every day, worked or not: frames of rows are far quicker than frames of dates.
grid as (
    select
        driver_id,
        first_day + unnest(range(days + 1))::integer as date
    from spans
),

worked as materialized (
    select * from {{ ref('driver_days') }}
    where {{ batch }}
),

before_grid as (
    select
        worked.driver_id,
        sum(worked.duty_hours) as hours
    from worked
    inner join spans using (driver_id)
    inner join {{ ref('fleet_days') }} as fleet using (date)
    where fleet.is_on_record and worked.date < spans.first_day
    group by worked.driver_id
),

work as (
    select
        driver_id,
        date,
        fleet.earlier_rate as fleet_rate,
        coalesce(sum(duty_hours) over week, 0) as duty_hours_7d,
        coalesce(sum(driving_hours) over week, 0) as driving_hours_7d,
        coalesce(sum(service_hours) over week, 0) as service_hours_7d,
        sum(peak_hours) over week / nullif(sum(driving_hours) over week, 0) as peak_share_7d,
        coalesce(sum(driving_hours) over month, 0) as driving_hours_30d,
        coalesce(sum(service_hours) over month, 0) as service_hours_30d,
        sum(peak_hours) over month / nullif(sum(driving_hours) over month, 0) as peak_share_30d,
        sum(if(fleet.is_weekend, 0, driving_hours)) over month
        / nullif(sum(driving_hours) over month, 0) as weekday_share_30d,
        avg(mean_speed) over month as mean_speed,
        avg(speed_sd) over month as speed_sd,
        avg(mean_acceleration) over month as mean_acceleration,
        avg(acceleration_sd) over month as acceleration_sd,
        avg(heading_change) over month as heading_change,
        avg(stop_speed_max) over month as stop_speed_max,
        avg(stop_speed_mean) over month as stop_speed_mean,
        avg(stop_speed_sd) over month as stop_speed_sd,
        coalesce(sum(if(fleet.is_on_record, duty_hours, 0)) over ever, 0)
        + coalesce(before_grid.hours, 0) as earlier_exposure
    from grid
    left join worked using (driver_id, date)
    left join before_grid using (driver_id)
    left join {{ ref('fleet_days') }} as fleet using (date)
    window
        by_day as (partition by driver_id order by date),
        week as (by_day rows between 7 preceding and 1 preceding),
        month as (by_day rows between 30 preceding and 1 preceding),
        ever as (by_day rows between unbounded preceding and 1 preceding)
),

events as (
    select
        driver_id,
        epoch_us(known_at) as us,
        if(source = 'accidents', us, null) as accident,
        if(source = 'violations', us, null) as violation,
        if(source = 'alarms' and is_fatigue, us, null) as fatigue,
        if(source = 'alarms' and not is_fatigue, us, null) as other_alarm,
        if(
            source = 'alarms', us - lag(us) over (partition by driver_id, source order by us), null
        ) as alarm_gap
    from {{ ref('driver_events') }}
    where counts and driver_id is not null and {{ batch }}
),

timeline as (
    select * from events
    union all by name
    select
        driver_id,
        period_start,
        epoch_us(period_start) as us
    from moments
),

-- Frames end a microsecond so_far the moment. `least` turns "never" into the longest span.
conduct as (
    select
        driver_id,
        period_start,
        count(violation) over month as violations_30d,
        count(violation) over half_year as violations_180d,
        least((us - last_value(violation ignore nulls) over ever) / {{ day }}, 180)
            as days_since_violation,
        count(fatigue) over month as fatigue_alarms_30d,
        least((us - last_value(fatigue ignore nulls) over ever) / {{ day }}, 90)
            as days_since_fatigue_alarm,
        count(other_alarm) over month as other_alarms_30d,
        least((us - last_value(other_alarm ignore nulls) over ever) / {{ day }}, 90)
            as days_since_other_alarm,
        count(coalesce(fatigue, other_alarm)) over half_year as alarms_180d,
        least(min(alarm_gap) over quarter / {{ day }}, 90) as shortest_alarm_gap_90d,
        count(accident) over ever as earlier_accidents,
        count(accident) over year as accidents_365d
    from timeline
    window
        by_time as (partition by driver_id order by us),
        month as (by_time range between {{ 30 * day }} preceding and 1 preceding),
        quarter as (by_time range between {{ 90 * day }} preceding and 1 preceding),
        half_year as (by_time range between {{ 180 * day }} preceding and 1 preceding),
        year as (by_time range between {{ 365 * day }} preceding and 1 preceding),
        ever as (partition by driver_id order by us, period_start rows unbounded preceding)
    qualify period_start is not null
)

select
    moments.* exclude (date),
    work.* exclude (driver_id, date, fleet_rate),
    conduct.* exclude (driver_id, period_start),
    drivers.sex,
    drivers.education,
    conduct.fatigue_alarms_30d + conduct.other_alarms_30d as alarms_30d,
    (conduct.earlier_accidents + 2) / (work.earlier_exposure * coalesce(work.fleet_rate, 0) + 2)
        as accident_ratio,
    (moments.date - drivers.birth_date) / 365.25 as age,
    (moments.date - drivers.licensed_on) / 365.25 as experience_years
from moments
inner join work using (driver_id, date)
inner join conduct using (driver_id, period_start)
left join {{ ref('driver_details') }} as drivers using (driver_id)
