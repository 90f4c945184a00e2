"""How English crash reports speak of outcomes, and of what physically happened."""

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
_BODY = (
    r"(?:head|neck|back|chest|face|legs?|arms?|knees?|hands?|wrists?|ankles?|shoulders?|hips?|ribs?"
    r"|elbows?|foot|feet|nose|pelvis|spine|skull|femur|collarbone|fingers?|bones?|teeth|forehead)"
)
_WAY = r"(?:road|roadway|highway|freeway|motorway|interstate|lanes?|scene|ramp|traffic|incident)s?"
_MEDICS = r"(?:ambulances?|amb|medics?|helicopter)"

_OUTCOMES = words(rf"""
    # Injury, and its absence.
    (?:un|non-?)?inj(?:u\w*|r\w*|s|d|ry|ies)?|injs?|(?:un)?hurts?|hurting|(?:un)?harmed|unscathed
    wound(?:s|ed)|(?:a|open|head) wound|casualt(?:y|ies)|trauma\w*|bodily|kabco|m?ais ?\d|pdo
    (?:no|any|physical|serious) harm|property[ -]damage[ -]only|damage[ -]only|walked away
    (?:was|were|is|are|felt|feeling|being|be|appeared|seemed) (?:all |both )?(?:ok|okay|fine|alright
        |unwell|shaken)
    (?:non-?)?incapacitating|life[ -](?:threatening|changing|altering|saving|support)
    pains?|painful|sore|soreness|aches?|aching|headaches?|whiplash|concuss\w*|dizz\w+|nause\w+
    discomfort|stiffness|numbness|swelling|swollen|bruis\w+|contusions?|lacerat\w+|abrasions?
    bleed\w*|bled|bloody|blood loss|sprain\w*|dislocat\w+|amputat\w+|paraly[sz]\w+|road rash
    symptoms?|fractures|(?:broken?|fractured?|stiff|strained|twisted|crushed) (?:\w+ ){{0,2}}{_BODY}
    {_BODY} (?:fracture|strain|tightness)|(?:struck|hit) (?:in|on) the head
    (?:hit|hitting|struck|striking|bump\w+|bang\w+|scrap\w+|smack\w+|cut|burn\w+|jamm\w+|(?:cuts?
        |burns?|scrapes?|scratch\w*) (?:to|on)) (?:his|her|their) (?:\w+ )?{_BODY}
    (?:minor|severe|serious|degree|suffered|sustained|received) (?:cuts|burns)|cuts and
    smoke inhalation
    (?:his|her|their) {_BODY} (?:was|were|felt) (?:stiff|bothering|numb|tight|tender|cut|broken)
    (?:cuts?|gash|scrapes?|scraped|scratch\w*|bumps?|burns?|marks?) (?:(?:on|to) )?(?:\w+ ){{0,2}}
        (?:knees?|elbows?|legs?|hands?|forehead|chin|lip|fingers?)
    {PERSON}'?s head (?:\w+ )?(?:hit|struck|made contact)|okay|shaken up|well-?being
    (?:wellness|welfare) check
    (?:reported|claimed|alleged|described|mentioned) (?:experiencing|feeling|suffering)|spasms?
    tingling|tooth|(?:neck|back|head|knee|muscle) (?:issues?|problems?|tension|cramps?)
    sav(?:ed|ing) (?:\w+ |\[[^\]]{{0,60}}\] )life|(?:rode|left|went) in (?:an|the) ambulance
    ambulance [^,.]{{0,80}}(?:at|to|on) (?:the )?scene
    where (?:\w+ )?{PERSON} (?:was|were) taken
    not breathing|no pulse|(?:un)?able to walk|ambulatory|fire[/ &]+rescue|checked (?:\w+ )?{PERSON}
    complain(?:ed|s|ing|ts?) of|c/o|unconscious|unresponsive|coma|in shock
    (?:critical|stable|serious|fair|grave|guarded) condition|(?:is|was|remains?) (?:critical|stable)
    fighting for (?:\w+ )?li(?:fe|ves)|without a scratch
    # Death.
    kill(?:s|ed|ing)?|die[ds]|dying|dead|deaths?|deadly|(?:non-?)?fatal\w*|deceased|decedent|doa
    pronounced|perish\w+|succumb\w+|passed away|drowned|surviv\w+|lifeless|loss of life
    (?:lost|claimed|claiming|took|taking|cost) (?:\w+ ){{1,2}}(?:life|lives)
    expired (?:at|on) (?:the )?scene|coroners?|autops\w+|post-?mortem|morgue|mortuary|funeral
    next of kin|family (?:\w+ ){{1,2}}(?:notified|informed)|manslaughter|homicide
    (?:his|her) body|bodies|body was (?:\w+ )?(?:recovered|found|removed|released)
    # Care.
    hospitals?|hospitali[sz]\w+|hosp|clinic|infirmary|icu|(?:intensive|urgent) care|a&e|(?-i:ER)
    emergency (?:room|department|care|services|personnel|crews?|responders)
    first (?:aid|responders?)|medical\w*|med (?:ctr|center|attn|tx)|medi?vac\w*|paramedics?|medics?
    ems|emts?|amr|rma|cpr
    doctors?|(?-i:GP)|physicians?|nurses?|chiropract\w+|surger(?:y|ies)|surgeons?|therapy|x-?rays?
    stitches|treated|treatment|resuscitat\w+|triage\w*|stretcher|gurney|patients?
    diagnos(?:ed|is) (?:with|of)|transported|transp|xport\w*|trans to
    (?:transport|transferred|taken) (?:away|from the scene)
    (?:no|refused|declined|needed|required|sought) (?:assistance|attention|transport\w*|aid|care|tx)
    air-?lift\w*|life[ -]?flight\w*|flown (?:to|from|by|out)|extricat\w+|jaws of life|cut free
    rescued
    (?:taken|rushed|conveyed|admitted) to (?:\w+\.? ){{0,3}}(?:general|regional|memorial|mercy
        |health)
    (?:taken|rushed|conveyed) (?:\w+ ){{0,5}}for (?:\w+ )?(?:evaluation|observation|checks?|care)
    (?:checked|evaluated|assessed|examined|seen)(?: out| over)? (?:at|on) (?:the )?scene|checked out
    (?:{PERSON}|and) (?:was|were|has been) (?:\w+ )?(?:released|discharged)
    released (?:at|from) (?:the )?scene|(?:expected to|full) recover\w*|(?:is|are) recovering
    was admitted
    (?:via|per|no|(?:taken|removed|transferred|left|away|scene|called|requested|loaded|placed|put)
        (?: \w+)? (?:by|in|into|for)) (?:an |the |air |ground )?{_MEDICS}
    (?:called|requested|refused|declined|summoned|needed|required) (?:an |the )?{_MEDICS}
    air ambulance
    {_MEDICS} (?:\w+ ){{0,2}}(?:arrived|called|requested|dispatched|summoned|responded|attended|took
        |refused|needed|required|crews?|service|on scene)
    # Money lost, and claims for it.
    (?:dollars|euros|usd|gbp|eur|rmb)|(?:repair|damage|estimated|total) (?:costs?|estimates?|bill)
    (?:economic|financial|monetary) loss\w*
    (?:damages?|loss(?:es)?) (?:\w+ ){{0,2}}(?:estimated|put|valued) at
    (?:insurance|legal|compensation|liability|comp) claims?
    (?:filed|made|submitted|received) an? claim|claim(?:ed|ing|s)?(?: for)? damages|lawsuit|sued
    attorneys?|lawyers?|litigation|demand letter
    letter of representation
    repairs? (?:was|were|costs?|totall?ed) (?:about |around )?\d\w*
    # Clearance.
    cleared the (?:road|roadway|highway|lanes|crash) (?:by|at|after|within)
    re-?open\w*
    (?:scene|crash|wreck\w*|incident|accident|debris|lanes?|road|roadway) (?:was|were|had been
        |is) (?:\w+ )?(?:cleared|clear by)
    (?:scene|incident|crash|lanes?|road|roadway) cleared
    (?:lanes?|road|roadway) (?:was |were |now )?opened|all lanes (?:are |were |now )?open
    cleared (?:the |from the )?(?:scene|wreckage|debris)|clearance time
    {_WAY} (?:\w+ ){{0,2}}(?:restored|(?:returned|back) to normal|resumed normal\w*)|normal traffic
    (?:closed|blocked|shut|shut down|closure) (?:\w+ ){{0,3}}(?:for|lasted) (?:\w+ ){{1,3}}(?:hours?
        |hrs?|minutes|mins?)
    # Who attends follows from the outcome, and so does the word that nobody did.
    (?:police|law enforcement|911|fire department)(?: and \w+)? (?:\w+ ){{0,3}}(?:called|notified
        |contacted|summoned|dispatched)
    (?:called|notified|contacted|dialed) (?:the )?(?:police|911|999)
    police report was (?:\w+ )?(?:filed|made|taken)
    (?:police|law enforcement|fire department) (?:\w+ )?(?:arrived|responded|respond|attended)
    exchanged (?:\w+ ){{0,3}}(?:information|info|details)
    (?:information|details) (?:was|were) (?:not )?exchanged
""")
_LOOK_ALIKES = words(rf"""
    (?-i:(?:Dead|Death|Kill|Pain|Hurt|Hospital|Doctor)\w* (?:[A-Z][a-z]+ ){{0,2}}
        (?:Road|Rd|Street|St|Avenue|Ave|Lane|Drive|Court|Creek|River|Hills?|Canyon|Pass|Bridge))
    (?:struck|hit|(?:side|rear|front) of|(?:collided|contact) with) (?:an|the) ambulance
    (?:brakes?|steering|pedal) (?:was|were|went) dead|treated as
    dead[ -](?:ends?|ended|stop|cent(?:er|re)|ahead|on|straight|battery|trees?|deer|animal|grass
        |limb|branch|zone|weight)
    (?:engine|motor|battery|phone|lights?|headlights?|power
        |wind) (?:had |suddenly |then |was |went )?(?:died|dead|dies)
    (?:(?:his|her|their|the|when|and|until) {VEHICLE}) (?:had |suddenly )?died
    v\d died (?:in|on) (?:the )?(?:lane|road\w*)
    kill(?:ed|ing)? (?:the |its |his |her )?(?:engine|ignition|motor|switch|deer|animal|power)
    (?:deer|animal|cow|horse|elk|moose) (?:was killed|died)
    (?:hospital|medical(?: center)?|clinic|doctors?|infirmary|kill) (?:(?:hill|park|center
        |access) )?(?:road|rd|street|st|drive|dr|avenue|ave|way|lane|ln|blvd|boulevard|parkway|pkwy
        |entrance|exit|driveway|parking|car park|zone|campus|district|building|shuttle)
    (?:near|outside|past|passing|passed|opposite|beside|behind|front of|next to|entrance (?:to|of)
        |leaving|exiting|entering) (?:an? |the )?(?:(?-i:[A-Z])\w+ ){{0,2}}(?:hospital|clinic
        |medical cent\w+)
    (?:transporting|carrying) (?:an? |one )?patient(?: to (?:a |the )?hospital)?
    death (?:valley|wobble)
    (?:driving|travel+ing|heading|headed|en route|way) to (?:a|the) hospital (?:when|with lights)
    medical (?:episode|event|emergency|condition|issue|problem|incident|seizure|reason
        |transport van)s?
    (?:ems|paramedic|medic|medical|emergency services) (?:vehicle|van|truck|suv)
    (?:became|becoming|fell|went) (?:unconscious|unresponsive|dizzy)
    (?:treated|pressure-treated) (?:wood\w*|lumber|with salt|road\w*)
    (?:road|roadway|surface|bridge) (?:\w+ ){{1,3}}treated|(?:end|surface|guardrail) treatment
    being transported (?:on|in) (?:the |a |its )?(?:trailer|bed|flatbed)
    (?:taken away|(?:taken|transported) from the scene) (?:by|on) (?:a )?(?:tow|flatbed)
    transported (?:back )?(?:to|by|on) (?:\w+ ){{0,3}}(?:depot|garage|yard|lot|shop|tow|flatbed
        |wrecker)
    (?:a|more|less|very) pronounced|pronounced (?:curve|dip|slope|grade)|bodies of water
    (?:his|her|their) (?:back|head) (?:tires?|wheels?|bumper|end|lights?)|dead[ -]man'?s?
    (?:broken?|crushed|twisted) (?:\w+ ){{0,2}}(?:(?:back|head) (?:window|glass|light|lamp|axle)s?|
        (?:control|wiper|mirror|gate) arm)
    (?:surface|paint|tire) abrasions?
    abrasions? (?:on|to) (?:\w+ ){{0,4}}(?:bumper|mirror|door|fender|panel|wheel|tire|sensor)
    (?:vehicle|av|car|truck|load|trailer) (?:was|remained) stable
    complain\w+ of (?:\w+ ){{0,2}}(?:brakes?|steering|glare)
""")
OUTCOME = Phrases(rf"{_OUTCOMES}|[$£€] ?\d", unless=Phrases(_LOOK_ALIKES))

# Why a report was filed or revised. The reason is nearly always an outcome, so these sentences go
# whether they name one or not: otherwise only the reports without casualties would keep theirs.
PAPERWORK = Phrases(
    words(r"""
    (?:is|are) (?:\w+ )?(?:reporting|submitting|filing|updating|amending|supplementing) (?:this|the
        |an?|its)
    (?:narrative|report)(?: below)? (?:has been|was|is) (?:updated|revised|amended|submitted
        |identical)
    this (?:report|submission) (?:includes|corrects|reflects)
    other than (?:not|add|updat|correct)ing|(?:is|was) being reported|\w+[ -]day update
    may supplement|(?:is|was) a duplicate|under request no
    (?:reportable|reported|submitted) (?:under|pursuant to|because)
    (?:update[sd]?|amendments?|supplement) (?:to|of) (?:\w+ ){0,3}(?:report|submission)
    this (?:\S+ )?update
    (?:updated?|amended|supplemental|initial|original|previous|prior|\w+[ -]day) (?:incident )?
        (?:report|submission)
    (?:report|narrative|contents?)(?: \w+){0,3} unchanged|no updates
    received (?:\w+ )?(?:notice|notification|word) (?:that|from)
    """)
)

_COLLIDES = r"""
    struck|strik(?:es?|ing)|hit(?:s|ting)?|collid\w+|crash(?:ed|es|ing)|impact(?:ed|ing|s)
    contact(?:ed|ing)|(?:made|makes?|making|into|in) (?:\w+ )?contact|rear[ -]?end\w*
    side[ -]?swip\w+|t-?bon\w+|broadsid\w+|head[ -]on|roll(?:ed|s|ing|[ -]?over)|overturn\w*|flip\w+
    jack-?knif\w+|clipp\w+|ramm\w+|slamm\w+|smash\w+|plo(?:w|ugh)\w+
    (?:ran|run|runs|running|went|drove|backed) (?:into|over|off|through)|eject\w+|thrown|knock\w+
    bump(?:ed|ing)|mv[aci]|in an? (?:\S+ ){0,3}(?:collision|crash)
    (?:collision|crash|accident) (?:with|between|involving)|left the (?:road\w*|highway|carriageway)
    lost control|pile-?up|(?:caught|on) fire|into flames|trapped|pinned
"""
_NOT_AN_EVENT = Phrases(
    words(r"""
    (?:the|an?) (?:struck|striking|stopped|parked|turning|overturned|damaged|speeding)
    stated|reported|indicated|claimed|alleged|mentioned|advised|confirmed|noted|communicated
    informed|complained|refused|declined|denied|appeared|received|suffered|sustained|occupied
    involved in the
    """)
)
COLLISION = Phrases(words(_COLLIDES), unless=_NOT_AN_EVENT)
PHYSICS = Phrases(
    words(rf"""
    {_COLLIDES}
    (?:an?|vehicle|car|speed) (?:\S+ ){{0,2}}(?:collision|crash|accident|wreck)
    (?:collision|crash|accident) (?:occurred|happened|involved)|kicked up
    travel\w+|driving|drove|riding|rode|heading|walking|cross(?:ed|ing)|proceed\w+|approach\w+
    enter(?:ed|ing)|exit(?:ed|ing)|turn(?:ed|ing|s)|merg\w+|chang\w+ lanes|overt(?:ook|aking)
    pass(?:ed|ing)|revers\w+|back(?:ed|ing)|accelerat\w+|mov(?:ed|ing)
    stopp\w+|slow(?:ed|ing)|brak(?:ed|es|ing)|parked|pull(?:ed|ing)|swerv\w+|veer\w+|drift\w+
    skid\w*|slid\w*|sp[ui]n\w*|rotat\w+|hydroplan\w+|f[ae]ll(?:ing)?|land(?:ed|ing)|plung\w+
    push(?:ed|ing)|dragg\w+|crush\w+|tipp\w+|losing control|to (?:a |final )?(?:rest|stop)
    fail\w+ to|ran (?:a|the)|fled|(?:left|leaving) the scene|speeding|mph|km/?h|kph
    (?:north|south|east|west)bound|[nsew]/?b|damag\w+|dmg|broken|shatter\w+|dent(?:s|ed)?|scratch\w*
    destroy\w+|total+ed|disabl\w+|tow(?:ed|ing)?|deploy\w+|explo[ds]\w+|ignit\w+|burn(?:ed|t|ing)
    block(?:ed|ing|s)|spill\w*|leak\w*|blowout|blew|(?:un)?belted|(?:un)?restrained
    seat ?belts?|helmet|rain\w*|snow\w*|icy?|fog\w*|wet|dark|glare|asleep|drowsy|distract\w+
    intoxicat\w+|drunk|impaired|alcohol|dui|dwi
    (?:not|never|didn't) see|look(?:ed|ing) (?:away|down)|locked up|steer\w+
    # Anything else that a vehicle did.
    {VEHICLE}(?: \d)? (?:(?:was|then|had) )?(?:\w{{3,}}ed|went|left|came|ran|flew|sank|broke|cut
        |caught)
    medical (?:episode|event|emergency)|seizure|autonomous mode|manual mode|(?:dis)?engaged
    """),
    unless=_NOT_AN_EVENT,
)
