"""How English crash reports name people, and what they say of them."""

from featurestore.masking.english_words import PERSON, VEHICLE, VERB
from featurestore.masking.phrases import Phrases, either, words

WHO = either(rf"""
    {PERSON}|(?:every|no|any|some)[ -]?(?:one|body)|none|neither|famil(?:y|ies)|relatives?|friends?
    avts?|specialists?|attendants?|bystanders?|passers?-?by|\d+-year-old|baby|infant|toddler|kids?
    teenagers?|pensioners?|students?|pupils?|bikers?|claimants?|(?:grand)?(?:mother|father)|wife
    husband|son|daughter|pair|couple|lady|gentleman|youths?|juveniles?|adults?|cas|ip|him|his|her
    i|me|my|we|(?:him|her|my)self|themselves|brother|sister|mum|mom|dad|spouse|partner|companion
    pillion|jogger|walker|trucker|youngsters?|residents?|guests?|clients?|colleague|guy
    (?:co-?)?pilot|subjects?|subj|owner|plaintiffs?|insured|insd|clmt|caller|technician
    crews?|staff|personnel|those (?:involved|on board|inside)
    ^(?:all |the other )?(?:both|all|one|two|three|four|five|six|several|\d+) (?:of them )?{VERB}
""")
NOT_A_PERSON = Phrases(
    words(rf"""
    (?:driver|passenger)'?s?[ -](?:side|door|car|vehicle|van|front|rear|mirror|window
        |seat|compartment|pick-?up|drop[ -]?off)s?
    (?:the|each) other|other (?:\w+ )?(?:{VEHICLE}|lane|side)s?|(?-i:(?:Waymo|Aurora) Driver)
    (?:to|a|not|could) pass|i[ -]?\d+|subject {VEHICLE}|pedestrian (?:crossing|signal|island)
    i\.e|man hole|pt cruiser
    ^(?:his|her|my|(?:the )?{PERSON}'s) (?:{VEHICLE}|bike|bicycle|scooter)
""")
)
SOMEONE = Phrases(words(WHO), unless=NOT_A_PERSON)
# Plain words for what befalls a vehicle, which mean something else of a person.
BEFALLS = Phrases(
    words(r"""
    sustain\w*|suffer\w*|receiv\w+|(?:a|some|small|few|with) (?:\w+ )?(?:cut|bump|knock|mark|burn
        |scrape|scratch|graze)e?s?|cuts|bumps|marks|burns|scrapes|burn(?:ed|t)|broken?|crushed
    (?:was|were|been|being|be|got) (?:\w+ )?(?:taken|carried|driven|brought|sent|moved|lifted|pulled
        |cut|cleared|checked|kept|held|given|loaded|boarded|found|picked|rushed|admitted|lost
        |seen (?:at|by))
    minor|moderate|severe|condition|bed|resting|(?:did|could)(?: not|n't) (?:move|walk|stand|get)
    (?:not|never|stopped) mov(?:ed?|ing)|unable to (?:move|walk|stand|get|exit|continue|drive|ride)
    passed (?:at|on)|(?:was|were|is) (?:already )?gone
    (?:walk|climb|got|get)\w* (?:out|off|from|around)|(?:is|are|doing) well|issues?
    hands?|legs?
    """),
    unless=Phrases(
        words(rf"""
    (?:(?:sustain|suffer|receiv)\w+ )?(?:\w+ ){{0,2}}damage|(?:received|given) a (?:citation|ticket)
    driven by|pulled over|found (?:at fault|to)|{VEHICLE}(?: \d)? was \w+|(?:skid|tire|yaw) marks
    hands? (?:side|lane|shoulder|turn|bend|curve|off|on)
    """)
    ),
)
# What people do at the wheel or on the road, which vouches for a clause with an unusual word.
DRIVING = Phrases(
    words(r"""
    steer\w*|brak(?:ed?|es|ing)|accelerat\w+|travel+ing|proceed\w+|yield\w*|merg\w+|revers(?:ed|ing)
    chang\w+ lanes|lane change|overt(?:ook|aking)|(?:left|right|u)[ -]turn|(?:dis)?engag\w+
    (?:manual|conventional) (?:mode|control)|pull\w+ (?:over|out in)|(?:north|south|east|west)bound
    mph|km/h|speeding|(?:red|green|yellow|amber) (?:light|signal|arrow)|stop sign|right[ -]of[ -]way
    crosswalk|intersection|(?:not|n't|never) (?:see|notice|wearing)|distract\w+|asleep at|cited
    (?:before|prior to) (?:the )?(?:crash|collision|impact|contact)|medical (?:episode|event)
    (?:was|were|been) (?:crossing|riding|driving|cycling|turning|backing|following|texting|stopped)
    (?:walking|standing|running) (?:in|along|across) the (?:road\w*|street|lane)|unable to avoid
    signs of impairment|breath(?:aly[sz]\w+| test)|sobriety|alcohol|drunk|intoxicat\w+|autopilot
    cruise control|(?:collision|departure) (?:warning|alert|chime)
    assist(?:ance)? (?:system|feature)|autonom\w+|honk\w+|horn|hazard lights
    (?:took|taking) (?:over|control)
    """)
)
