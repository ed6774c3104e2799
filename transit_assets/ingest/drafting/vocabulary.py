"""Other names for the columns that several sources have. A source's own are in its YAML."""

import re

# The likeliest first. In flattened GTFS Realtime, the vehicle's own id comes before the entity's.
SHARED = {
    "latitude": "vehicle.position.latitude position.latitude lat latitud gps_lat stop_lat "
    "gps_latitude location.latitude breitengrad breite y location_northing_osgr northing",
    "longitude": "vehicle.position.longitude position.longitude lon lng long longitud gps_lon "
    "stop_lon gps_longitude location.longitude langengrad lange x "
    "location_easting_osgr easting",
    "vehicle_id": "vehicle.vehicle.id vehicle vid veh_id vehicle_ref vehicle_no vehicle_number "
    "bus_id bus bus_no bus_number fleet_number fleet_no vehicle.vehicle.label vehicle_label "
    "device_id veh veiculo prefixo unit_id unit",
    "driver_id": "driver driver_no driver_number employee_id employee_no employee_number staff_id "
    "staff_no staff_number operator_id badge badge_number payroll_number matricula",
    "route_id": "vehicle.trip.route_id trip.route_id route line line_id line_ref route_no "
    "route_number route_tag route_short_name linha linea",
    "direction_id": "vehicle.trip.direction_id trip.direction_id direction dir "
    "direction_ref sentido",
}
WHEN = (
    "timestamp datetime date_time event_time event_timestamp data_hora fecha_hora date data fecha "
    "datum service_date day time ts hora horario heure"
)
SURELY_WHEN = ("timestamp", "datetime", "date_time", "date")
TIME_PARTS = {
    "year": r"(^|_)(year|yr|ano|annee|an|jahr)",
    "month": r"(^|_)(month|mes|mois|monat)$",
    "day": r"(^|_)(day|dia|jour|tag)(_of_month)?$",
    "hour": r"(^|_)(hour|hr|hora|stunde)$",
    "minute": r"(^|_)(minute|min|minuto)$",
}
PADDING = re.compile(r"^(number|num|no)_of_|_wmo_code$")
"""Words that a name may have without meaning anything else."""
NOT_WHEN = re.compile(r"birth|born|dob|licen|veh|model|built|updated|created|modified|extract|poll")
CLOCK = re.compile(r"time|hora|heure|zeit|hrmn")

UNIT_ENDINGS = {
    "km/h": "kmh km_h kph kmph",
    "mph": "mph",
    "knots": "knots kn kt",
    "m/s": "m_s mps",
    "s": "s sec secs seconds",
    "min": "min mins minutes in_mins in_minutes",
    "h": "h hours",
    "f": "f fahrenheit",
    "c": "c celsius",
    "in": "in inch inches",
    "mm": "mm",
    "km": "km",
    "mi": "mi miles",
    "m": "m",
}

SEVERITY_NAME = re.compile(r"sever|gravi|grave|injur|dead|fatal|outcome|schwere|kabco")
# The first that matches counts, so "non-fatal" and "no injury" come before their parts.
SEVERITY_WORDS = (
    (0, r"damage|property|pdo|no_(apparent_)?injur|non_?injur|not_injur|uninjur|unhurt|^none$"),
    (0, r"sem_vitima|ileso|indemne|alive|surviv|danos"),
    (2, r"non_?fatal|non_?incapac"),
    (4, r"fata[li]|dead|death|killed|mort|tue$|obito"),
    (3, r"serious|severe|major|incapac|admitted|grave"),
    (1, r"slight|minor|possible|on_scene|leve|leger"),
    (2, r"injur|hospital|ferid|herid|bless"),
)

UTC = re.compile(r"\b(utc|gmt)\b(?! ?[+-]\d)", re.IGNORECASE)
STATS19_IDS = ("accident_index", "collision_index")
STATS19_LEVELS = (("3", "2", "1"), ("Slight", "Serious", "Fatal"))


def severity_rank(words: str) -> int | None:
    return next((rank for rank, pattern in SEVERITY_WORDS if re.search(pattern, words)), None)
