layer: staging
description: An hour's or a day's weather, observed or forecast.
source:
  date: observed_at
  readings: true
  units: {temperature: C, precipitation: mm, visibility: m}
  usual: {temperature: [-60, 42]}
  hints: [weather, meteo, climate, clima]
  aliases:
    temperature: [temp, tavg, temperature_2m, air_temperature, mean_temp, temperatura]
    precipitation: [prcp, precip, rain, rainfall, precipitation_sum, chuva]
    visibility: [vis, vsby]
    condition: [conditions, weather, weather_code, coco, summary]
columns:
  observed_at: {type: instant, required: true, description: The start of the hour or day.}
  observed_at_precision:
    type: text
    values: [year, month, day, hour, minute]
    description: The finest unit that the file's times really have; `day` for daily weather.
  temperature: {type: number, description: Degrees Celsius.}
  precipitation: {type: number, between: [0, null], description: Millimetres.}
  visibility: {type: number, between: [0, null], description: Metres.}
  condition: {type: text, description: "The weather in a word, such as rain or fog."}
  file: {type: text, required: true, description: The file that the row came from.}
  line: {type: integer, required: true, description: Its line in that file.}
