-- How many trips of the feed being read can be used, and how much of it cannot.
with services as (
    select service_id from feed_calendar
    union distinct
    select service_id from feed_calendar_dates
)

select
    (select count(*) from feed_calls) as usable_trips,
    (
        select count(distinct trip_id) from feed_trips anti join feed_calls using (trip_id)
    ) as unusable_trips,
    (select count(*) from feed_calls anti join services using (service_id)) as undated_trips,
    (
        select count(distinct trip_id) from feed_stop_times anti join feed_trips using (trip_id)
    ) as unlisted_trips,
    (
        select count(distinct stop_id)
        from feed_stop_times
        anti join feed_placed_stops using (stop_id)
    ) as unplaced_stops
