-- One row per service day with pings: when it starts and ends, the pings to read for it, and a
-- fingerprint of all that its trips are found from.
with quarter_hours as (
    select
        begins,
        sum(content) as content
    from meta.quarter_hours
    where source = 'pings'
    group by begins
),

dates as (
    select distinct
        (to_timestamp(begins)::timestamp - to_hours({{ starts_at_hour }}))::date as ping_day
    from quarter_hours
),

bounds as (
    select
        ping_day,
        epoch((ping_day + to_hours({{ starts_at_hour }}))::timestamptz) as starts,
        epoch((ping_day + to_hours({{ starts_at_hour }} + 24))::timestamptz) as ends
    from dates
),

-- Where buses run through the day's start or end, their trips are followed three hours beyond it.
days as (
    select
        *,
        starts - if(starts - 900 in (select begins from quarter_hours), 10800, 0) as read_from,
        ends + if(ends - 900 in (select begins from quarter_hours), 10800, 0) as read_until
    from bounds
),

pinged as (
    select
        days.ping_day,
        sum(quarter_hours.content) as pings
    from days
    inner join quarter_hours
        on days.read_from <= quarter_hours.begins and days.read_until > quarter_hours.begins
    group by all
),

services as (
    select
        service_key,
        min(start_s) as first_s,
        max(end_s) as last_s,
        sum(hash(*columns(* exclude (service_key)))) as content
    from {{ ref('timetable') }}
    group by service_key
),

scheduled as (
    select
        days.ping_day,
        sum(hash(service_key, services.content, dates.day_origin)) as trips
    from days
    inner join {{ ref('service_dates') }} as dates
        on dates.service_date between days.ping_day - 2 and days.ping_day + 1
    inner join services using (service_key)
    where
        epoch(dates.day_origin) + services.first_s < days.read_until + 1200
        and epoch(dates.day_origin) + services.last_s > days.read_from - 3600
    group by all
),

-- A day that no feed covers takes its patterns from the nearest.
feeds as (
    select
        feed,
        min(service_date) as first_date,
        max(service_date) as last_date
    from {{ ref('service_dates') }}
    group by feed
),

nearest as (
    select distinct on (days.ping_day)
        days.ping_day,
        feeds.feed
    from days
    cross join feeds
    order by
        greatest(feeds.first_date - days.ping_day, days.ping_day - feeds.last_date, 0) asc,
        feeds.first_date desc
),

feed_services as (
    select distinct
        service_key,
        feed
    from {{ ref('service_dates') }}
),

feed_patterns as (
    select distinct
        feed_services.feed,
        timetable.pattern_id
    from {{ ref('timetable') }} as timetable
    inner join feed_services using (service_key)
),

candidates as (
    select
        days.ping_day,
        patterns.pattern_id,
        patterns.fingerprint
    from days
    cross join {{ ref('planned_patterns') }} as patterns
    left join nearest using (ping_day)
    where
        not patterns.has_timetable
        or nearest.feed is null
        or (nearest.feed, patterns.pattern_id) in (select (feed, pattern_id) from feed_patterns)
),

offered as (
    select
        ping_day,
        list(pattern_id order by pattern_id) as pattern_ids,
        sum(hash(fingerprint)) as patterns
    from candidates
    group by ping_day
)

select
    days.*,
    offered.pattern_ids,
    hash(pinged.pings, scheduled.trips, offered.patterns)::varchar as fingerprint
from days
inner join pinged using (ping_day)
inner join offered using (ping_day)
left join scheduled using (ping_day)
order by ping_day
