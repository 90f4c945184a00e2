# The grammar of the made-up narratives. A phrase is one of:
#   a string            {name} in it stands for a fact about the crash, or for another phrase
#   a list              one of its phrases, at random
#   by: FACT            the phrase under that fact's value, or under `else`, or nothing
#   chance: P, say: X   the phrase X with probability P, or nothing
# Optional sentences carry their own leading space.

narrative: "{opening}{collision}{third_vehicle}{rollover}{rest}{burning}{damage}{remarks}"

# Things that masking should remove: times, outcomes and plainly fictitious identifiers.
opening:
  chance: 0.07
  say: ["The crash occurred at {start}. ", "Police were notified at {start} hours. "]
remarks: "{outcome}{clearance}{identifier}"
outcome:
  chance: 0.14
  say:
    by: severity
    minor:
      - " No injuries were reported."
      - " The driver of {v1} was not injured."
      - " One occupant complained of neck pain and refused treatment."
    moderate:
      - " The driver of {v1} was transported to a hospital with moderate injuries."
      - " A passenger in {v1} suffered a broken wrist."
      - " One occupant was treated for a concussion."
    severe:
      - " The driver of {v1} was pronounced dead at the scene."
      - " The driver of {v1} was airlifted to a trauma center with serious injuries."
      - " Two occupants were hospitalized in critical condition."
clearance:
  chance: 0.07
  say: [" The roadway reopened at {end}.", " The scene was cleared at {end}."]
identifier:
  chance: 0.05
  say:
    - " A witness can be reached at 202-555-01{digit}{digit}."
    - " Photographs were sent by witness{digit}{digit}@example.com."
    - " {v1} carried plate 0XXX{digit}{digit}{digit}."
    - " The VIN of {v1} is 0XXXX00X00X000{digit}{digit}{digit}."
    - " {v1} was driven by Mr. John Doe."
    - " {v1} is registered to Ms. Jane Roe."
digit: ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]

# The approach.
moving: [was traveling, was traveling, was traveling, was headed, was proceeding, was driving]
bound: ["", "", bound]
first: "{v1}{body} {moving} {ahead}{bound}{lane} {road}{conditions}{haste}"
body:
  chance: 0.15
  say: [", a sedan,", ", a compact SUV,", ", a pickup,", ", a minivan,", ", a hatchback,"]
second:
  by: partner
  car: ["{v2}", "{v2}", "{v2}", "{v2}, a passenger car,"]
  light_truck: ["{v2}", "{v2}", "{v2}, a full-size pickup,", "{v2}, a large SUV,", "{v2}, a van,"]
  heavy_truck: ["{v2}, a tractor-trailer,", "{v2}, a dump truck,", "{v2}, a heavy truck,"]
lane:
  chance: 0.4
  say:
    by: lanes
    2: [" in lane one", " in the travel lane"]
    else: [" in lane one", " in lane two", " in the right lane", " in the left lane"]
road: "on a {lane_count}{hyphen}lane{division} {way}{grade}"
lane_count: {by: lanes, 2: [two, two, "2"], 3: [three, "3"], 4: [four, "4"], 5: [five, "5"], 6: [six, "6"]}
hyphen: [" ", "-"]
division:
  by: lanes
  2: ["", " undivided", ", two-way", ", undivided", ", non-divided", " {area}"]
  else: ["", " divided", ", divided", " undivided", ", median divided", " {area}"]
way:
  by: area
  urban: [roadway, roadway, street, road, trafficway]
  rural: [roadway, roadway, highway, road, trafficway]
grade:
  chance: 0.15
  say: [" with a downhill grade", " with an uphill grade", " with paved shoulders", " near a hillcrest"]
conditions:
  by: weather
  rain: ["", " in the rain", " on wet pavement", " during heavy rain"]
  snow: ["", " in falling snow", " on icy pavement", " on packed snow"]
  fog: ["", " in dense fog"]
  else: {by: light, dark: ["", "", "", " after dark", " with no street lighting"]}
haste:
  by: speeding
  true: ["", " at a high rate of speed", " well above the posted {speed_limit_mph} mph limit"]
junction:
  - an intersection
  - a signalized intersection
  - a four-leg intersection
  - an intersection controlled by stop signs
  - an intersection controlled by traffic signals

# The first impact.
plane: ["", " plane", " plane"]
front: [front, front, front plane, frontal plane, front end]
back: [back, rear, back plane, rear plane]
flank: [" side", " plane", " side plane"]
hit: [contacted, contacted, struck, struck, impacted, collided with, made contact with]
then: [" then", " then", " subsequently", ""]
rotation: [clockwise, counterclockwise]
departed: [departed, departed, ran off, exited, drifted off, veered off]
collision:
  by: kind
  rear_end: "{first}. {vehicle_ahead} {rear_impact}"
  crossing: "{first}, {nearing} {junction}. {crossing_impact}"
  left_turn: "{first}, {turning}. {oncoming} {turn_impact}"
  sideswipe: "{first}. {alongside} {lane_change}"
  head_on: "{first}{curve}. {oncoming} {crossover} {frontal_impact}"
  parked: "{first}. {parked_vehicle} {parked_impact}"
  run_off: "{first}{curve}. {departure} {object_impact}"
  animal: "{first}{curve}. {animal_impact}"

vehicle_ahead:
  - "{second} was stopped ahead of {v1} in the same lane{waiting}."
  - "{second} {moving} {ahead}{bound} in front of {v1} and was slowing{waiting}."
  - "{second} was directly ahead in the same lane and came to a stop{waiting}."
waiting: ["", " for traffic", " for a red signal", " to turn {side}", " for a work zone", " in congestion"]
rear_impact:
  - "The {front} of {v1} {hit} the {back} of {v2}."
  - "{v1} {too_late}, and its {front} {hit} the {back} of {v2}."
  - "{v1}'s {front} {hit} {v2}'s {back}, pushing {v2} forward."
too_late: [did not stop in time, braked late, braked and skidded, steered to avoid it, failed to slow]

nearing: [approaching, entering, passing through, intending to go straight through]
cross_street: [the intersecting roadway, the cross street, an intersecting two lane road]
crossing_impact:
  by: side
  left: "{second} {moving} {rightward}{bound} on {cross_street}. {side_impact}"
  right: "{second} {moving} {leftward}{bound} on {cross_street}. {side_impact}"
side_impact:
  - "{meeting} the {front} of {v2} {hit} the {side}{flank} of {v1}."
  - "{meeting} {v2}'s {front} {hit} {v1}'s {side}{flank}, and {v1} rotated {rotation}."
  - "{meeting} the {side}{flank} of {v1} was struck by the {front} of {v2}."
meeting:
  - In the intersection,
  - As the two vehicles crossed paths,
  - Both vehicles entered the intersection, where
  - "{v2} did not stop, and"
  - "{v1} pulled into the path of {v2}, and"

turning:
  - intending to turn left at {junction}
  - preparing to turn left and go {leftward}
  - waiting to make a left turn into a driveway
  - approaching {junction} to turn left
oncoming:
  - "{second} {moving} {opposite}{bound} on the same roadway."
  - "{second} {moving} {opposite}{bound} in the opposing lane."
  - "{second} was approaching from the opposite direction."
  - "{second} was {opposite}bound{lane} on the same road."
turn_impact:
  - "As {v1} turned, the {front} of {v2} {hit} the right{flank} of {v1}."
  - "{v1} turned across the path of {v2}, and the {front} of {v1} {hit} the {front} of {v2}."
  - "{v1} began its turn and {v2}'s {front} {hit} {v1}'s right front corner."

alongside:
  - "{second} {moving} {ahead}{bound} in the adjacent lane."
  - "{second} was beside {v1}, also traveling {ahead}{bound}."
  - "{second} was passing {v1} in the same direction."
lane_change:
  - "{v1} changed lanes to the {side}, and its {side}{flank} {hit} the side of {v2}."
  - "{v1} drifted {side} over the lane line and sideswiped {v2} with its {side}{flank}."
  - "{v2} moved into the lane of {v1} and {hit} the {side}{flank} of {v1}."

curve:
  chance: 0.4
  say: [", negotiating a left curve", ", negotiating a right curve", ", coming out of a curve"]
crossover:
  - "{v1} crossed the center line into the path of {v2}."
  - "{v1} drifted into the {opposite}bound lane."
  - "{v1} entered the oncoming lane to pass slower traffic."
  - "{v2} lost control and entered the lane of {v1}."
frontal_impact:
  - "The {front} of {v1} {hit} the {front} of {v2}."
  - "The vehicles collided head-on, and {v1} rotated {rotation}."
  - "{v1}'s {front} {hit} {v2}'s {front} in an offset configuration."

parked_vehicle:
  - "{second} was parked along the {side} curb, facing {ahead}."
  - "{second} was parked and unoccupied on the {side} side of the road."
  - "{second} was disabled on the {side} shoulder."
parked_impact:
  - "{v1} drifted to the {side} and its {front} {hit} the {back} of {v2}."
  - "The {side} front of {v1} {hit} the {back} of {v2}."

departure:
  - "{v1} {departed} the roadway to the {side}."
  - "{v1} {departed} the {side} side of the road{off_road}."
  - "{v1} {lost_control} and {departed} the {side} road edge."
  - "For an unknown reason, {v1} {departed} the road on the {side}{off_road}."
lost_control:
  by: surface
  dry: [lost control, overcorrected, "began to rotate {rotation}", swerved to avoid debris]
  wet: [hydroplaned, lost traction, "began to yaw {rotation}"]
  icy: [slid on the ice, lost traction, "spun {rotation}"]
off_road: ["", " and crossed the shoulder", " and went down a slope", " and entered the grass"]
object_impact:
  - "The {front} of {v1} {hit} {object}{further}."
  - "{v1}{then} {hit} {object} with its {front}{further}."
  - "{v1}'s {side}{flank} {hit} {object}{further}."
object:
  by: obstacle
  rigid: [a tree, a large tree, a utility pole, a wooden utility pole, a bridge pier, a brick wall]
  barrier: [a guardrail, a guardrail face, a concrete barrier, a cable barrier, a bridge rail]
  ground: [a ditch, an embankment, a drainage ditch, a culvert, a driveway embankment]
  yielding: [a mailbox, a sign post, a wire fence, a wooden fence, some shrubs, a small tree]
further:
  chance: 0.3
  say: [" and then a fence", " and then a sign", ", and the undercarriage contacted the ground"]

animal_impact:
  - "{creature} entered the roadway from the {side}, and the {front} of {v1} {hit} it."
  - "{creature} was standing in the lane. {v1} {too_late} and {hit} the animal with its {front}."
creature: [A deer, A deer, A large deer, A cow, An elk]

# Afterwards.
third_vehicle:
  by: vehicles
  3:
    - " {v2} was pushed into {v3}, which was stopped nearby."
    - " {v2} rotated {rotation} and its {back} {hit} the {front} of {v3}."
    - " The {front} of {v3}, which was following {v1},{then} {hit} the {back} of {v1}."
rollover:
  by: quarter_turns
  0: ""
  1: [" {v1}{then} tipped onto its side.", " {v1}{then} rolled one quarter turn."]
  else:
    - " {v1}{then} rolled over {quarter_turns} quarter turns."
    - " {v1} tripped and overturned, completing {quarter_turns} quarter turns."
    - " {v1} rotated {rotation} and rolled {quarter_turns} quarter turns to the {side}."
stopped: [came to rest, came to final rest, came to a stop]
compass: [north, south, east, west, northeast, northwest, southeast, southwest]
place:
  by: kind
  run_off: [off the roadway, on the roadside, in a field, near the point of impact]
  crossing: [in the intersection, at the corner, on the roadway, against the curb]
  else: [on the roadway, on the shoulder, in its lane, partly off the road, near the point of impact]
attitude:
  by: quarter_turns
  0: ""
  else: {by: resting_on, 0: " on its wheels", 2: " on its roof", else: " on its side"}
rest:
  chance: 0.8
  say:
    - " {v1} {stopped}{attitude} {place}, facing {compass}.{second_rest}"
    - " {v1} {stopped}{attitude} facing {compass} {place}.{second_rest}"
    - " After the impact, {v1} {stopped}{attitude} {place}.{second_rest}"
second_rest:
  by: vehicles
  1: ""
  else: ["", " {v2} {stopped} {place}.", " {v2} {stopped} facing {compass}."]
burning:
  by: fire
  true: [" {v1} caught fire.", " A fire started in the engine compartment of {v1}."]
damage:
  chance: 0.45
  say:
    by: force
    light: [" {v1} had light damage.", " {v1} was driven from the scene.", " The contact was minor."]
    firm: [" {v1} was towed due to damage.", " {v1} had moderate crush.", " {v1} was disabled."]
    violent:
      - " {v1} had severe crush, with intrusion into the passenger compartment."
      - " Debris was scattered across the roadway."
      - " {v1} sustained extensive damage and was towed."
