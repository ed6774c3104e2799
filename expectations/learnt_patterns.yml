layer: features
description: What the reference period says about a pattern. One that has not been run has the usual values.
key: [pattern_id]
columns:
  pattern_id: {type: id, required: true, description: The pattern.}
  length_m: {type: number, required: true, description: "As in `patterns`."}
  path_source: {type: text, required: true, description: "As in `patterns`."}
  latitudes: {type: numbers, description: "As in `patterns`."}
  longitudes: {type: numbers, description: "As in `patterns`."}
  distances_m: {type: numbers, description: "As in `patterns`."}
  stops_m: {type: numbers, description: Each stop's distance along the path.}
  berth_m: {type: numbers, description: Where buses stand at each stop.}
  berth_spread_m: {type: numbers, description: How much that varies.}
  stopping_share: {type: numbers, description: The share of buses that stop at each.}
  usual_dwell_s: {type: numbers, description: "The median dwell of those that do, long waits aside."}
  cruise_ms: {type: numbers, description: "An unhindered bus's speed from each stop to the next, in metres per second."}
  held_s: {type: numbers, description: "The mean time for which traffic has held a bus, at even steps along the path."}
  noise_m: {type: number, required: true, between: [0, null], description: The standard deviation of a standing bus's position.}
  acceleration_ms2: {type: number, required: true, description: "Of its buses, speeding up or braking."}
  pace_error: {type: number, required: true, description: "The spread of an unhindered running time, as a share of it."}
  dwell_spread: {type: number, required: true, description: The standard deviation of the logarithm of a stop's dwells.}
  fingerprint: {type: text, required: true, description: Of the plan and the trips that it was learnt from.}
