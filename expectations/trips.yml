layer: staging
description: A finished trip, for users without pings.
source:
  one_of: [[actual_trip_end], [run_time_s]]
  outcomes: [actual_trip_end, run_time_s]
  date: actual_trip_start
  after: {actual_trip_end: actual_trip_start, schedule_trip_end: schedule_trip_start}
  near: {schedule_trip_start: actual_trip_start}
  units: {run_time_s: s}
  usual: {run_time_s: [150, 86400]}
  hints: [trip, journey, run]
  aliases:
    actual_trip_start: [actual_start, actual_departure, trip_start, start_time, departure_time,
      departure, started_at, start]
    actual_trip_end: [actual_end, actual_arrival, trip_end, end_time, arrival_time, arrival,
      ended_at, end]
    pattern_id: [pattern, variant, route_variant, shape_id]
    run_time_s: [run_time, running_time, travel_time, duration_s, duration]
    schedule_trip_start: [scheduled_start, scheduled_departure, planned_start]
    schedule_trip_end: [scheduled_end, scheduled_arrival, planned_end]
min_rows: 1
columns:
  route_id: {type: id, description: The route.}
  direction_id: {type: id, description: The route's direction.}
  pattern_id: {type: id, description: "The stop pattern, where a route's direction has several."}
  vehicle_id: {type: id, description: The vehicle.}
  actual_trip_start: {type: instant, required: true, description: When it left its first stop.}
  actual_trip_end:
    type: instant
    description: When it reached its last stop. A time of day before the start's is the next day's.
  run_time_s: {type: number, description: "How long it took, where the files say."}
  schedule_trip_start: {type: instant, description: When it was due to leave.}
  schedule_trip_end: {type: instant, description: When it was due to arrive.}
  file: {type: text, required: true, description: The file that the row came from.}
  line: {type: integer, required: true, description: Its line in that file.}
