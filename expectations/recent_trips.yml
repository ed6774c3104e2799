layer: features
description: A graded trip of the latest month, which ends on the last service date.
key: [trip_id_performed]
other_columns: Those of `trip_health`.
columns:
  trip_id_performed: {type: id, required: true, description: The trip.}
