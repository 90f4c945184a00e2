"""The words in which English reports describe a crash.

There is no end to the ways of saying how someone fared, but crashes are told in few words. So a
word that is not here counts against its clause. None may be added that speaks of health or care.
"""

import re
import string
from functools import lru_cache

_SMALL = """
a about above across after again against ago ahead all almost along alongside already also although
am among an and another any apart approx are around as at atop away back be because been before
behind being below beneath beside between beyond both but by can cannot could couldn did didn do
does doing double down due during each eight either eleven else en enough even ever few fifteen
fifth fifty first five for forty four fourth from further had hadn half has have having he her here
hers him his how however hundred i if in inside instead into is it its itself just last later least
less many may me meanwhile might more most much multi multiple must my nd near nearby neither never
next nine no non none nor not now of off on once one only onto or other our out outside over past
per prior quarter re same second seven several she should since single six sixth so some something
soon still such ten th than that the their them then there thereafter therefore these they third
thirty this those though three through thru thus to together too toward towards twelve twenty twice
two under underneath unless until up upon us very via vs was wasn we were weren what when where
whereupon whether which while whilst who whom whose why will with within without would yet zero
"""
# A clause that names one of these is about the vehicles or the road.
_THINGS = """
abutment accelerator adas ads aisle alley alleyway anchor animal apex arrow asphalt assembly
attenuator atv audi auto automated automatic autonomous autonomy autopilot av ave avenue axle
backlight bale bank barbed barbwire barrel barricade barrier battery bee beltline bench bend berm
bicycle bike bird blvd bmw boat bollard bonnet boot border boulder boulevard bracket brake branch
brick bridge bucket buggy building bull bumper bus bush cab cable cableway camber camera camper
canal car caravan cargo carriageway cart cat cattle cement centerline channel chevrolet chevy
circle cliff cloud cloudy cluster coach column compartment component concrete cone console
construction container conventional convertible coolant corner coupe cow coyote creek crest crop
crossover crossroad crosswalk cruise culvert curb curbside curtain curve dark darkness dashcam dawn
daylight debris deer delineator depot diesel dike dip dirt ditch divider dodge dog dolly door drain
drainage driverless driveway dry dump dumpster dusk dust earthen edge edr electricity elk
embankment engine entrance entry exhaust fairing fascia fence fender fiberglass field flatbed flood
floorboard fluid fog foggy footpath ford fork forklift freeway frontage frost fuel gantry garage
garbage gas gasoline gate gear glare glazing gmc gore grade grass grassy grate gravel greenhouse
grill grille guard guardrail gully gust gutter hail handlebar hardware hatch hatchback hay headlamp
headlight headwall heater hedge hgv highway hill hillcrest hillside hitch hole honda hood horn
horse hose hub hwy hydrant hyundai icy ignition illuminate incline indicator insect interchange
intersection interstate irrigation island jeep jersey junction kerb kia ladder lake lamp lamppost
landscape lane lawn layby lens levee lexus lidar liftgate lightbar lighting lit livestock ln log
lorry machinery mailbox mall manhole marker marsh masonry mat mattress mazda mc median mercedes
metal minibus minivan mirror mist module molding moose moped motor motorbike motorcycle motorway
mud muffler neighborhood nissan object obstacle offramp oil onramp overcast overpass paint pallet
pane panel parapet parkway pasture path pavement pedal petrol pickup pier pillar pit plane planter
plastic pod pole pond porch post pothole puddle pylon quarry radar radiator radio rail railing
railroad railway rain rainy ramp ravine rd reflector residential retaining rideshare rig rim river
road roadway roadwork robotaxi rock rocky roof rotary rotor roundabout route rumble rural rut rv
sand sapling scaffolding scooter sedan segment semi sensor sewer shed shelter shrub shrubbery
shuttle sideslap sidewalk sidewall sign signal signalized signpost skateboard slab sleet slick
slippery slope slush snow snowplow snowy software spider spoiler stair steel stone stoplight storm
stream street streetlight strip stroller structure stump subaru sun sunlight sunny sunroof surface
suspension suv swale sweeper tail tailgate taillight takeover tank tanker tarmac taxi terrain tesla
throttle tie tire toyota track traction tractor traffic trafficway trail trailer train tram
transmission trash tread tree trench trim truck trunk tunnel tyre undercarriage undergrowth
underpass underside unit unlit urban ute utility van vegetation veh vehicle vehicular verge viaduct
visibility visor volkswagen volvo wagon wall waymo weather wet wheel window windscreen windshield
wiper wire wood wooden wreckage wrecker yard zone zoox
"""
_PEOPLE = """
adult age agent attendant bicyclist biker boy child children claimant customer cyclist deputy
driver drv drvr dvr employee engineer female girl human individual insured investigator juvenile
male man men motorcyclist motorist occ occupant officer old operator owner party passenger ped
pedestrian people person police psgr rider scooterist skateboarder specialist teen
teenager trained trooper user witness woman women worker year
"""
_WHERE_AND_WHEN = """
access adjacent afternoon air airbag angle area assist axis backseat backward bag base bay bear bed
belt bidirectional block body bottom bound box business button cabin ccw center centre chain city
clock clockwise cm computer condition counter counterclockwise country county cover curvature cw
dash dashboard data day degree desert diagonal direction directional downhill downward east
eastbound easterly eastern eastward eb end equipment ev evening farm feature feet fleet floor
forward frame front frontal ft glass ground guide guy hand handle head height helmet horizontal
hour house hov ice inch inner km kph lateral left lefthand leftmost leg lf light line link load
location longitudinal lot lower lr lt mail manual meter metre mid middle mile minute mode moment
morning mph nb ne nearside night north northbound northeast northeastbound northeasterly
northeastern northerly northern northward northwest northwestbound northwesterly northwestern nw
offset offside oncoming opposite orientation outer parallel park part patch perpendicular pipe
place plate point power property proximity quadrant quarters rack rear rearward region remote
residence rf right righthand rightmost roadside row rr rt safety sb scene school screen se seat
seatbelt seconds section self service shop shoulder side sideways site size smoke south southbound
southeast southeastbound southeasterly southeastern southerly southern southward southwest
southwestbound southwesterly southwestern space spot st station step store stretch surrounding sw
system telephone test time toll top town uphill upper upright upside upward version vertical
vicinity water way wb west westbound westerly western westward wind wise
"""
_WHAT_HAPPENS = """
abort accelerate acceleration accident accommodate act action activate adjoin adjust advance
airborne align allow alter anticipate apply approach arrive ascend attach attempt avoid avoidance
back backed became become began begin begun behave bent blew blow blown board bounce break
breakaway breakdown broadside broke broken brought brush bump burn burst calibrate came careen
carry catch caught cause change chase clear climb clip close coast collide collision come command
commence complete compose configuration configure congest congestion connect consist contact
continue contribute control correct course crack crash create creep cross crush cut damage dart
decelerate deceleration decide define deflate deflect deliver delivery dent depart departure deploy
deployment descend destroy detach detect disable disconnect disengage disengagement dislodge
dismount displace display distance divide dmg drag drift drive driven drop dropoff drove dug eject
elect elude emerge enable enclose encounter encroach encroachment engage engagement engulf entangle
enter equip evade evasive event exceed execute exit explode extend face fail failure fall fallen
fell fill finish fire fishtail flame flash fled flee flew flip flow follow force fty function gap
gave gesture get give given glance go gone got graze halt hang happen haul held hit hold honk
hydroplane ignite impact incident include increase initiate inspect inspection intend intent
intention interrupt intersect intervene intrude intrusion investigate investigation involve
jackknife jaywalk jerk join jump keep kept kick knock land launch lead leak lean leave led let lift
limit locate lock lodge lose loss lost lurch made maintain make malfunction maneuver manoeuvre meet
merge met miss mitigate momentum monitor motion mount move movement mva mvc navigate negotiate
nudge occupy occur offset open operate operation oppose overcorrect override overrode overshoot
overtake overtook overturn pace pack pass pave perform pick pile pileup pin plan plow plunge poi
position precede predict preparation prepare press prevent proceed process project propel protrude
provide pull pullover push put queue race raise ram ran rate reach react reaction realign rebound
receive redirect reduce reenter register relate remain replace resolve respond rest result resume
retain retrieve return rev reveal reverse ridden ride rip rode roll rollover rotate rotation run
rupture sank sat scatter scrape scratch scuff select send sent separate separation sequence set
share shatter shear shift shove sideswipe sit situate skid slam slap slid slide slip slow smash
snap span spark sped speed spill spin split spun stack stall stand start stay steer stood stop
straddle strike struck stuck submerge suffer support sustain sway swerve swing swipe switch swung
tailgate take taken tap threw thrown tilt tip took topple tore torn total touch tow traction
trajectory transition trap travel traverse trip try tumble turn unload unlock uproot use vault veer
wait walk weave wedge went widen wobble work wrap wreck yaw yield
"""
_WHY_AND_HOW = """
abandoned aboard abrupt according active actual add additional admit adverse advise aggressive
agree agricultural ahead alcohol alcoholic alert allege allegedly always amber amount anomaly
apparent appear appropriate approximate arrest asleep assume attention attentive auxiliary
available aware bac backup bad barb beer believe big black blind blinded blue brief bright brown
buckle busy call cannabis careless caution cell certain channelized charge check chime cigarette
circumstance citation cite claim closer clothing coffee color combination commercial commute
compact complex confidential confirm constant contain continuous cosmetic cough current decision
decorative dedicate deep dense deny describe designate destination detection determine device
diameter different direct distract distraction doze drank drink drivable drove drowsy drug drunk
dui dwi early eat electric electrical elevate empty entire errand error essential eventual evidence
exchange expect explain extensive external factor far farther fashion fast fatigue fault final find
fix flat flush food footage found fresh full fully further general gentle gps gradual gray green
grey group hard hazard hear heard heavy high higher hurry idle ignore illegal immediate impair
impairment improper inattention inattentive indicate inexperience influence information initial
input insufficient insurance intoxicate iron issue knew know large larger late law lawful learn
legal length level licence license like likely little local log long look loose low main major
manner map marijuana mark marking material maximum medium mention minimal minor misjudge mistake
mistook moderate momentarily momentary mostly motorized music narrow navigation nearest nearly
negative new nod normal note notice nowhere number numerous obscure observe obstruct occlude
onboard orange order original ornamental partial partly pattern pending perceive permit phone photo
photograph physical piece poor portion positive possible possibly posted present previous primarily
primary priority private prohibit prompt proper protect public purpose pursuit quick rapid rather
read realise realize reason recall reckless record red redacted reflective remember report
reportedly respective response restrain review room rough round routine rush said saw say
secondary see seem seemingly seen series severe shallow shape sharp short shortly show significant
silver simultaneous siren situation sleep slight slower small smaller sneeze sobriety soft solid
sounded spare standard state statement stationary steady steep stolen straight subject subsequent
successful sudden sufficient supervise suspect suspend talk tall tape telematics tell temporary
text thick thin think thought ticket tight tire told trip type ultimate unable unattended
unavoidable unaware unbelted unbuckled unclear uncontrolled undivided undrivable unexpected
unfamiliar unidentified uninsured uninvolved unknown unlicensed unmarked unoccupied unpaved
unprotected unrelated unrestrained unsafe unsure upcoming vacant various velocity video view
violate violation visible vulnerable warn watch wear well white whole wide wild wore worn wrong
wrought xxx yellow
"""


def _inflected(words: str) -> frozenset[bytes]:
    forms: list[str] = []
    for word in words.split():
        stems = word.removesuffix("e"), word + word[-1], word.replace("y", "i")
        forms += word, word + "s", word + "ly"
        forms += (stem + ending for stem in stems for ending in ("ed", "es", "ing"))
    return frozenset(map(str.encode, forms))


_CONCRETE = _inflected(_THINGS)
_KNOWN = _CONCRETE.union(
    _inflected(_PEOPLE + _WHERE_AND_WHEN + _WHAT_HAPPENS + _WHY_AND_HOW),
    map(str.encode, [*_SMALL.split(), *string.ascii_lowercase]),
)
_LETTERS = bytes(code if bytes([code]).isalpha() else 32 for code in range(256)).lower()
# A name says nothing either way, unless it is where someone went.
_NAME = re.compile(
    r" (?<!\bto )[A-Z][a-z][\w-]*| \w+ (?i:st|street|rd|road|ave|avenue|blvd|hwy|ln)\b"
)


@lru_cache(maxsize=1)  # The check of its language asks about the same text just before.
def is_known(text: str) -> bool:
    """Whether every word is one in which crashes are described."""
    return _KNOWN.issuperset(_words(text))


def is_plain(text: str) -> bool:
    """Like `is_known`, names apart."""
    return is_known(text) or is_known(_NAME.sub("", text))


def names_a_thing(text: str) -> bool:
    return not _CONCRETE.isdisjoint(_words(text))


def _words(text: str) -> list[bytes]:
    """In lower case, and as bytes because those are several times quicker to translate."""
    return text.encode().translate(_LETTERS).split()
