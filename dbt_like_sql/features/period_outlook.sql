-- The given periods, then a row for each driver of the latest one, at its end, with 30 days of
-- their usual exposure and unknown accidents.
with given as (
    select * from {{ given }}
),

starts as (
    select distinct
        driver_id,
        period_start::date as date
    from given
),

gaps as (
    select
        date,
        date - lag(date) over (partition by driver_id order by date) as days
    from starts
),

lengths as (
    select
        coalesce({{ period_days }}, quantile_disc(nullif(days, 0), 0.5), 30)::integer as days
    from gaps
),

crowds as (
    select
        starts.date,
        lengths.days,
        (0.9 * lengths.days)::integer as reach,
        count(*) over (order by starts.date range reach preceding) as drivers
    from starts, lengths
),

-- A few rows far beyond the rest have a mistyped year, and are not the latest period.
latest as (
    select
        any_value(days) as days,
        max(date) as last_start
    from crowds
    where drivers >= (select median(usual.drivers) / 10 from crowds as usual)
),

span as (
    select
        *,
        -- Months and years differ in length: the next one starts on the same day of the month.
        if(
            days < 28 or days % 30.44 between 3 and 27.5 or {{ period_days }} is not null,
            last_start + days,
            last_start + to_months(round(days / 30.44)::integer)
        )::timestamptz as as_of
    from latest
),

past as (
    select given.*
    from given, span
    where given.period_start::date <= span.last_start
),

-- The latest period may be one that the driver joined late, so the two before it count as well.
usual as (
    select
        driver_id,
        list_median(arg_max(exposure, period_start, 3)) as exposure
    from (
        select
            driver_id,
            period_start,
            sum(exposure) as exposure
        from past
        group by all
    )
    group by driver_id
)

select * from given
union all by name
(
    select distinct on (driver_id)
        past.* replace (
            span.as_of as period_start,
            null as accidents,
            usual.exposure * 30 / span.days as exposure
        )
    from past
    inner join usual using (driver_id)
    cross join span
    where past.period_start::date > span.last_start - (0.9 * span.days)::integer
    order by driver_id asc, past.period_start desc, past.exposure desc
)
