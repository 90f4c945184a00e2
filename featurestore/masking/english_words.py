"""How English crash reports speak of people, vehicles and what physically happened."""

from featurestore.masking.phrases import Phrases, either, words

PERSON = either(r"""
    drivers?|drvr?s?|dvr|operators?|passengers?|pass|psgrs?|pax|occupants?|occs?|riders?|d\d|p\d
    pts?|(?:bi|motor)?cyclists?|scooterists?|motorists?|skateboarders?|customers?|employees?
    pedestrians?|peds?|people|persons?|part(?:y|ies)|individuals?|others?
    m[ae]n|wom[ae]n|child(?:ren)?|boys?|girls?|males?|females?|he|she|they|victims?|workers?|teens?
""")
VEHICLE = (
    r"(?:car|truck|lorry|van|bus|suv|vehicle|veh|pickup|sedan|semi|motorcycle|train|unit|[vu]\d)"
)
VERB = (
    r"(?:was|were|is|are|had|has|did|\w{2,}ed|struck|hit|ran|lost|fell|drove|rode|left|came|went"
    r"|spun|slid|crept|sank|flew|broke|tore|became|kept|thrown|fled|caught|made)\b"
)
FINITE_VERB = Phrases(
    words(rf"""
    {VERB}|will|would|can|could|have|said|says|told|took|got|began|found|felt|saw|spent|sent|threw
    (?:state|report|claim|allege|write|remain|need|show)s
    """),
    unless=Phrases(words(r"an? \w+ed")),
)
A_VEHICLE = Phrases(words(rf"{VEHICLE}s?|avs?|shuttle|trailer|tractor|bike|bicycle|scooter"))

_COLLIDES = rf"""
    struck|strik(?:es?|ing)|hit(?:s|ting)?|collid\w+|crash(?:ed|es|ing)|impact(?:ed|ing|s)
    contact(?:ed|ing)|(?:made|makes?|making|into|in) (?:\w+ )?contact|rear[ -]?end\w*
    side[ -]?swip\w+|t-?bon\w+|broadsid\w+|head[ -]on|roll(?:ed|s|ing|[ -]?over)|overturn\w*|flip\w+
    jack-?knif\w+|clipp\w+|ramm\w+|slamm\w+|smash\w+|plo(?:w|ugh)\w+
    (?:ran|run|runs|running|went|drove|rode|backed|reversed|slid|skidded|spun|veered|swerved|merged
        |careered|glanced|bounced|tipped) (?:into|over|off|through|under)|wrapped around|doored
    (?:crushed|lodged|wedged|dragged|sandwiched) (?:by|between|under|beneath|against)|capsiz\w+
    (?:brushed|clipped|tapped|grazed|scraped|bumped|touched|caught) by|cannon\w+|side-?slap\w+
    scuffed|demolish\w+|flatten\w+|(?:low|high)-?sided|tumbled over|came off (?:his|her|the)
    eject\w+|thrown|knock\w+
    bump(?:ed|ing)|mv[aci]|in an? (?:\S+ ){{0,3}}(?:collision|crash)
    (?:collision|crash|accident) (?:with|between|involving)|left the (?:road\w*|highway|carriageway)
    (?:{VEHICLE}|mc|auto|bike) (?:vs\.?|versus|into) \w+|shunt\w+|nudged|swiped|mow(?:ed|n) down
    toppl\w+|wrecked|plummet\w+|careen\w+|cartwheel\w+|barrel+ed
    (?:tapped|scraped|grazed|brushed) (?:the|an?|v\d)
    lost (?:\w+ )?control|piled?[ -]?up|(?:caught|on) fire|into flames|trapped|pinned
"""
_NOT_AN_EVENT = Phrases(
    words(rf"""
    (?:the|an?) (?:struck|striking|stopped|parked|turning|overturned|damaged|speeding)
    stated|reported|indicated|claimed|alleged|mentioned|advised|confirmed|noted|communicated
    informed|complained|refused|declined|denied|appeared|received|suffered|sustained|occupied
    contact(?:ed|ing) (?:\S+ ){{0,3}}(?:to (?:report|say|state|advise|inform|request|allege|claim)
        |support|regarding|stating|reporting|alleging|claiming|by (?:phone|e-?mail))
    (?:i|we|officers?|deputies|troopers?) (?:then )?(?:made contact|contacted)|home to rest
    (?:following|from|by) (?:the )?air ?bags? deploy\w+
    involved in the|{PERSON} (?:of|in|from) (?:the |an? )?(?:other |second )?{VEHICLE}
    (?:exited|exiting) (?:the|his|her|their) (?:\w+ )?(?:{VEHICLE}|av)|wind (?:was )?knocked
    impacted by the (?:crash|collision|incident|accident)|took a (?:hit|knock)
    (?:no[ -]?(?:one|body)|no (?:other )?{PERSON}) (?:\w+ ){{0,4}}(?:was|were) (?:struck|hit)
    (?:hit[ -]and[ -]run|rear[ -]end|roll-?over) (?:report|claim|case|charge|investigation)s?
    knocked out|(?:walking|moving) around|(?:un)?able to (?:move|drive)|passed out
    pulled (?:over|out of the wreck\w*|from|free|a muscle)
    """)
)
COLLISION = Phrases(words(_COLLIDES), unless=_NOT_AN_EVENT)
# The verbs of a crash, which vouch for their clause whatever else it holds.
EVENT = Phrases(
    words(rf"""
    {_COLLIDES}
    drift\w+|veer\w+|swerv\w+|departed|skidd\w+|slid|spun|rotated|hydroplan\w+|fishtail\w+|plung\w+
    to (?:a |final )?rest|fled|ran (?:a|the) (?:red|stop)|failed to (?:yield|stop|give way)
    crossed (?:the|into|over)|brak(?:ed|ing) (?:hard|sharply|suddenly|abruptly)
    """),
    unless=Phrases(
        _NOT_AN_EVENT.pattern
        + "|"
        + words(rf"""
    in an? (?:\S+ ){{0,3}}(?:collision|crash)
    (?:collision|crash|accident) (?:with|between|involving)
    (?:{PERSON}|later|and|has|have|been) (?:\w+ )?contact(?:ed|ing)|in (?:\w+ )?contact|impacts
    (?:head[ -]on|rear[ -]end|roll-?over|hit[ -]and[ -]run) (?:collision|crash|accident|smash)
    """)
    ),
)
PHYSICS = Phrases(
    words(rf"""
    {_COLLIDES}
    (?:an?|vehicle|car|speed) (?:\S+ ){{0,2}}(?:collision|crash|accident|wreck)
    (?:collision|crash|accident) (?:occurred|happened|involved)|kicked up
    fire (?:began|started|broke out)
    travel\w+|driving|drove|riding|rode|heading|walking|cross(?:ed|ing)|proceed\w+|approach\w+
    enter(?:ed|ing)|exit(?:ed|ing)|turn(?:ed|ing|s)|merg\w+|chang\w+ lanes|overt(?:ook|aking)
    pass(?:ed|ing)|revers\w+|back(?:ed|ing)|accelerat\w+|mov(?:ed|ing)
    stopp\w+|slow(?:ed|ing)|brak(?:ed|es|ing)|parked|pull(?:ed|ing)|swerv\w+|veer\w+|drift\w+
    skid\w*|slid\w*|sp[ui]n\w*|rotat\w+|hydroplan\w+|fishtail\w+|vault\w+|tumbl\w+|airborne|mounted
    f[ae]ll(?:ing)?|land(?:ed|ing)|plung\w+
    push(?:ed|ing)|dragg\w+|crush\w+|tipp\w+|losing control|to (?:a |final )?(?:rest|stop)
    fail\w+ to|ran (?:a|the)|fled|(?:left|leaving) the scene|speeding|mph|km/?h|kph
    (?:north|south|east|west)bound|[nsew]/?b|damag\w+|dmg|broken|shatter\w+|dent(?:s|ed)?|scratch\w*
    contact(?: \w+)? (?:with|between|occurred)|slipp\w+|jump(?:ed|ing)|to break|stall\w+|destroy\w+
    total+ed|disabl\w+|tow(?:ed|ing)?|deploy\w+|explo[ds]\w+|ignit\w+|burn(?:ed|t|ing)
    block(?:ed|ing|s)|spill\w*|leak\w*|blowout|blew|(?:un)?belted|(?:un)?restrained
    seat ?belts?|helmet|rain\w*|snow\w*|ic[ey]|fog\w*|wet|dark|glare|asleep|drowsy|distract\w+
    intoxicat\w+|drunk|impaired|alcohol|dui|dwi
    brake|pedals?|(?:eyes|hands?) off|in (?:his|her|their) eyes|reach\w+ (?:for|down)
    (?:not|never|didn't) see|look(?:ed|ing) (?:away|down)|locked up|steer\w+
    # Anything else that a vehicle did.
    {VEHICLE}(?: \d)? (?:(?:was|then|had) )?(?:\w{{3,}}ed|went|left|came|ran|flew|sank|broke|cut
        |caught)
    medical (?:episode|event|emergency)|seizure|autonomous mode|manual mode|(?:dis)?engaged
    """),
    unless=_NOT_AN_EVENT,
)
# What else a report says of people that bears on the crash: where they were, what they did or
# noticed, and whose fault it was.
CIRCUMSTANCES = Phrases(
    words(rf"""
    # Vehicles and their controls.
    {VEHICLE}s?|av|bike|bicycle|scooter|trailer|load|cargo|wheels?|tires?|tyres?|mirrors?|doors?
    hood
    bumper|windshield|horn|honk\w*|engine|gear|throttle|gas|control|air ?bags?|speed\w*|fast|slow
    autonom\w+|manual\w*|autopilot|ads|adas|(?:took|take|taking) over|takeover|teleoperat\w+
    # The road and what is on it.
    lanes?|intersection|junction|roundabout|crosswalk|median|cent(?:er|re) ?line|curve|bend|ramp
    roadway|(?:the|a) road|ditch|pole|tree|curb|kerb|barrier|guardrail|(?:on|onto) the shoulder
    signs?
    (?:red|green|yellow|amber|traffic|flashing|head|brake|tail) ?(?:lights?|arrow)|lights? was
    signal\w*|traffic|deer|dog|animal|bee|pothole|debris|construction|weather|sun|sunlight|blinded
    # Manoeuvres.
    right[ -]of[ -]way|yield\w*|give way|fty\w*|turn|stop|(?:over)?correct(?:ed|ing)|avoid\w*
    evasive
    maneuv\w+|manoeuv\w+|react\w*|(?:attempt\w*|tried) to|too close\w*|tailgat\w+|negotiat\w+
    misjudg\w+
    continu\w+ (?:on|down|straight)|(?:to the|going|facing) (?:north|south|east|west|left|right)
    oncoming|ahead|behind|in front|wrong[ -]way|dart\w+|(?:ran|walked|rode) (?:across|out)
    without looking|interven\w+|nowhere|(?:no|enough) (?:time|room)|stepp\w+ (?:into|off|out)
    jaywalk\w*|(?:drove|rode|sped|ran) (?:away|off)|hit[ -]and[ -]run|pursuit|flee\w*
    # What people were doing until the crash, and their state.
    (?:was|were|been) (?:not )?\w{{2,}}ing|at the time|in the process of
    (?:before|prior to) (?:the )?(?:crash|collision|impact|contact)
    (?:saw|see|seen|observed|heard|noticed?) (?:it|him|her|them)|unaware|blind spot
    (?:not|never) hear|sirens?|epilep\w+|into the (?:street|path)|had just|pillar|obscur\w+
    obstruct\w+|realis\w+|realiz\w+|view|thought
    phone|text\w+|gps|radio|inattent\w+|fatigue\w*|tired|doz\w+|nodded off|warn\w+
    admitted (?:that|to \w+ing)|sleep\w*|sneez\w+|cough\w*|dropped
    drink\w*|drank|beers?|alcoholic|drugs?|cannabis|marijuana|influence|bac|o[uw]i|sobriety
    breath(?:aly[sz]\w+| test\w*)|heart attack|stroke|diabet\w+|unfamiliar|inexperienc\w+
    (?:was|were) present|seat(?:ed|ing)?|on board|aboard|(?:un)?occupied|wore
    # Fault.
    cited|citations?|ticket\w*|violat\w+|fault|careless\w*|reckless\w*|(?:un)?licen[cs]\w+|permit
    (?:un)?insured|stolen
    """),
    # A vehicle that only says who is meant, and what people are doing after a crash.
    unless=Phrases(
        words(rf"""
    (?:of|in|from|inside|exited|left|by) (?:\S+ ){{0,3}}(?:{VEHICLE}s?|av|bike|bicycle|scooter)
    (?:{VEHICLE}|av|scooter)(?: #?\d)?(?:'s)? (?:\w+ )?{PERSON}|emergency vehicles?
    (?:was|were|been) (?:not )?(?:hold|feel|experienc|ly|lay|suffer|sitt|talk|speak|be|do|hav|receiv
        |cry|rest|rubb|clutch|gett|seek|go|await|undergo|show|say|noth|someth|consider|plann)ing
    """)
    ),
)
