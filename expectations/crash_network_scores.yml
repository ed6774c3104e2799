layer: marts
description: >-
  A row of `crashes` that is later than all that the champion network was fitted on, and how well
  the network foresaw it. Every score ever issued stays in history.crash_network_scores.
key: [file, line]
columns:
  crash_id: {type: id, description: The crash's id in the files.}
  occurred_at: {type: instant, required: true, description: When it happened.}
  relative_log_loss: {type: number, required: true, description: "The log of the row's chance if variables were independent, over its chance in the network. Below zero, the edges helped."}
  file: {type: text, required: true, description: The file that the row came from.}
  line: {type: integer, required: true, description: Its line in that file.}
  row_key: {type: id, required: true, description: A hash of the values that were scored.}
  model_version: {type: integer, required: true, description: The version that scored it.}
  scored_at: {type: instant, required: true, description: When.}
