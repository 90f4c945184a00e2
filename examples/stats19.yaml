id: Accident_Index
time: [Date, Time]
day-first: true
timezone: Europe/London
label: Accident_Severity
classes: [slight, serious, fatal]
merge: {3: slight, 2: serious, 1: fatal}
missing: -1
lat: Latitude
lon: Longitude
features: [Longitude, Latitude, Police_Force, Number_of_Vehicles, Day_of_Week, 1st_Road_Class,
  Road_Type, Speed_limit, Junction_Detail, Junction_Control, Light_Conditions, Weather_Conditions,
  Road_Surface_Conditions, Urban_or_Rural_Area]
categories: [Police_Force, Day_of_Week, 1st_Road_Class, Road_Type, Junction_Detail,
  Junction_Control, Light_Conditions, Weather_Conditions, Road_Surface_Conditions,
  Urban_or_Rural_Area]
# These are known only afterwards.
ignore: [Number_of_Casualties, Did_Police_Officer_Attend_Scene_of_Accident]
