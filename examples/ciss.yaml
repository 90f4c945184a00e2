id: case_id
text: narrative
time: occurred_at
label: severity
classes: [minor, moderate, severe]
features: [vehicles, speed_limit_kmh, model_year, lanes, light_code, weather_code, surface_code,
  alignment_code, junction_code, trafficway_code, body_code]
categories: [light_code, weather_code, surface_code, alignment_code, junction_code,
  trafficway_code, body_code]
# NHTSA's own coding is for checking an extractor, not for training.
ignore: [coded_manner, coded_rollover]
