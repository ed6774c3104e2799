layer: features
description: A weather reading, as the median of its stations, with the departures that may use it.
columns:
  is_ahead: {type: boolean, required: true, description: "It serves as a forecast days ahead, not as what was known at departure."}
  valid_from: {type: instant, required: true, description: The first such departure.}
  valid_until: {type: instant, required: true, description: When it is too old to use.}
  temperature: {type: number, description: Degrees Celsius.}
  precipitation: {type: number, description: Millimetres.}
  visibility: {type: number, description: Metres.}
  condition: {type: text, description: The weather in a word.}
