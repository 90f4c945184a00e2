id: Report ID
text: Narrative
time: [Incident Date, "Incident Time (24:00)"]
reported: Report Submission Date
# Two versions often share a month, and the newer is listed first.
revision: Report Version
# Two companies can file one crash.
group: Same Incident ID
label: Highest Injury Severity Alleged
classes: [none, minor, moderate, serious]
# Four deaths are too few to score as a class.
merge:
  No Injuries Reported: none
  Fatality: serious
unlabelled: Unknown
# Report Type and the air-bag and towing columns reflect the outcome, so they are not here.
features:
  - Driver / Operator Type
  - Roadway Type
  - Roadway Surface
  - Roadway Description
  - Posted Speed Limit (MPH)
  - Lighting
  - Weather - Clear
  - Weather - Cloudy
  - Weather - Rain
  - Crash With
  - CP Pre-Crash Movement
  - SV Pre-Crash Movement
  - SV Precrash Speed (MPH)
