layer: features
description: A driver, once. Of several rows in one file, the last that knows a value gives it.
personal: true
key: [driver_id]
columns:
  driver_id: {type: id, required: true, description: The driver.}
  sex: {type: text, description: As the files give it.}
  education: {type: text, description: As the files give it.}
  birth_date: {type: date, description: When they were born.}
  licensed_on: {type: date, description: When they got their licence.}
  depot: {type: text, description: Where they are based.}
