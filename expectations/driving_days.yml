layer: staging
description: A driver's day from a telematics export, for days without pings.
personal: true
source:
  date: date
  id: driver_id
  units: {driving_hours: h, service_hours: h, peak_hours: h, mean_speed: m/s, speed_sd: m/s,
    stop_speed_max: m/s, stop_speed_mean: m/s, stop_speed_sd: m/s}
  usual: {driving_hours: [0, 24], service_hours: [0, 24], peak_hours: [0, 24], mean_speed: [0, 28]}
  hints: [driving, telematics]
  aliases:
    driving_hours: [hours_driven, driving_time]
    mean_speed: [average_speed, avg_speed]
columns:
  driver_id: {type: id, required: true, description: The driver's id in the files.}
  date: {type: date, required: true, description: The day.}
  driving_hours: {type: number, between: [0, null], description: "Hours at the wheel."}
  service_hours: {type: number, between: [0, null], description: "Hours on duty."}
  peak_hours: {type: number, between: [0, null], description: "Hours driven in the peaks."}
  mean_speed: {type: number, between: [0, null], description: "Mean speed, in metres per second."}
  speed_sd: {type: number, between: [0, null], description: "Standard deviation of speed."}
  mean_acceleration: {type: number, description: "Mean acceleration, in metres per second squared."}
  acceleration_sd: {type: number, between: [0, null], description: "Standard deviation of acceleration."}
  heading_change: {type: number, description: "Mean change of heading, in degrees."}
  stop_speed_max: {type: number, between: [0, null], description: "Highest speed on the approach to a stop."}
  stop_speed_mean: {type: number, between: [0, null], description: "Mean speed on the approach to a stop."}
  stop_speed_sd: {type: number, between: [0, null], description: "Standard deviation of that speed."}
  file: {type: text, required: true, description: The file that the row came from.}
  line: {type: integer, required: true, description: Its line in that file.}
