"""How English crash reports speak of outcomes."""

from featurestore.masking.english_words import PERSON, VEHICLE
from featurestore.masking.phrases import Phrases, either, words

_BODY = either(r"""
    head|neck|back|chest|face|legs?|arms?|knees?|hands?|wrists?|ankles?|shoulders?|hips?|ribs?
    elbows?|foot|feet|nose|pelvis|spine|skull|femur|collarbone|fingers?|bones?|teeth|forehead|palms?
    thumbs?|toes?|thighs?|shins?|jaw|chin|lips?|cheeks?|forearms?|torso|abdomen|stomach
    scalp|temple|eyebrows?|tongue|mouth|throat|calf|heels?|knuckles?|kneecaps?|tailbone|limbs?
""")
_WAY = either(r"""
    roads?|(?:road|high|free|motor|carriage)ways?|interstate|street|lanes?|scene|ramps?|traffic
    incident
""")
_MEDICS = r"(?:ambulances?|amb|medics?|helicopter)"

_OUTCOMES = words(rf"""
    # Injury, and its absence.
    (?:un|non-?)?inj(?:u\w*|r\w*|s|d|ry|ies)?|injs?|(?:un)?hurts?|hurting|(?:un)?harmed|unscathed
    wound(?:s|ed)|(?:a|open|head) wound|casualt(?:y|ies)|trauma\w*|bodily|kabco|m?ais ?\d|pdo
    (?:no|any|physical|serious) harm|property[ -]damage[ -]only|damage[ -]only|walked away
    (?:was|were|is|are|felt|feeling|being|be|appeared|seemed) (?:all |both )?(?:ok|okay|fine|alright
        |unwell|shaken)
    (?:non-?)?incapacitating|life[ -]?(?:threatening|changing|altering|saving|support)
    pains?|painful|sore|soreness|aches?|aching|headaches?|whiplash|concuss\w*|dizz\w+|nause\w+
    discomfort|stiffness|numbness|swelling|swollen|bruis\w+|contusions?|lacerat\w+|abrasions?
    bleed\w*|bled|bloody|blood loss|sprain\w*|dislocat\w+|amputat\w+|paraly[sz]\w+|road rash
    symptoms?|fractures|(?:broken?|fractured?|stiff|strained|twisted|crushed) (?:\w+ ){{0,2}}{_BODY}
    {_BODY} (?:fracture|strain|tightness)|(?:struck|hit) (?:in|on) the head
    (?:hit|hitting|struck|striking|bump\w+|bang\w+|scrap\w+|smack\w+|cut|burn\w+|jamm\w+|(?:cuts?
        |burns?|scrapes?|scratch\w*|marks?|bumps?) (?:to|on)) (?:his|her|their) (?:\w+ )?{_BODY}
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
    ambulance [^,.]{{0,80}}(?:at|to|on) (?:the )?scene|where (?:\w+ )?{PERSON} (?:was|were) taken
    not breathing|no pulse|(?:un)?able to walk|ambulatory|fire[/ &]+rescue|checked (?:\w+ )?{PERSON}
    complain(?:ed|s|ing|ts?) of|c/o|unconscious|unresponsive|coma|in shock
    (?:critical|stable|serious|fair|grave|guarded) condition|(?:is|was|remains?) (?:critical|stable)
    fighting for (?:\w+ )?li(?:fe|ves)|without a scratch
    (?:jarr|tweak|wrench|strain|graz|skinn|twist|jolt)\w* (?:his|her|their) (?:\w+ )?{_BODY}
    (?:punctured|collapsed) lung|herniat\w+|h(?:a?emorrhag|a?ematom)\w+|migraines?|tenderness|tbi
    light-?headed\w*|woozy|vomit\w*|limp(?:ed|ing)|winded|cold compress|gash(?:es)?|maim\w+
    ptsd|ailments?|(?:short(?:ness)? of|out of) breath|(?:difficulty|trouble|stopped) breathing
    regain\w* consciousness
    safe and (?:well|sound)|all right|not feeling well|walking wounded|worse for wear
    ill[ -]effects?|(?:critical|serious|grave)ly ill|(?:serious|critical) but stable
    (?:good|satisfactory) condition at|(?:belt|air ?bag) (?:\w+ ){{1,5}}(?:his|her|their) {_BODY}
    (?:scraped|skinned|grazed|split) {_BODY}
    agonal|respirations?|deformity (?:to|of) (?:\w+ ){{0,2}}{_BODY}|decapitat\w+|dismember\w+
    asphyxi\w+|cardiac arrest|amnesia|vertigo|tinnitus|miscarr\w+|(?:para|quadri)plegi\w+|road burn
    (?:conscious|alert|awake) (?:and|&) (?:breathing|alert|oriented|talking)|clinging to life
    poorly in
    (?:(?:was|time|days?|weeks?) off|miss(?:ed|ing)|return(?:ed)? to) work|ringing in|throbb\w+
    unaided|down,? not moving
    {PERSON} (?:\w+ ){{0,4}}(?:reported|sustained|suffered|had|received) (?:\w+ ){{0,2}}(?:scrapes?
        |cuts|scratches|burns)
    (?:his|her|their) (?:head|face|knees?|chest) (?:to )?(?:strike|struck|hit|contact\w*|bump\w*)
    \w+(?:ed|ing) (?:his|her|their|my) (?:\w+ )?{_BODY}|los[et]s? (?:an?|his|her|both) {_BODY}
    (?:his|her|their|my|{PERSON}'s) (?:\w+ )?{_BODY} (?:is|was|were|has|had|felt|hit|struck|went
        |began|\w+ed)
    knock\w+ (?:\w+ ){{0,2}}(?:out cold|senseless|silly)|knock\w+ (?:him|her|them|me) out
    (?:knock\w+ (?:\w+ ){{0,2}})?teeth
    (?:was|were) knocked out|wind (?:\w+ )?(?:knocked )?out of|black (?:and blue|eyes?)|welts?
    collarbones?|clavicle|sternum|vertebra\w*|spinal|spleen|pelvi[cs]|femur|tibia|fibula|humerus
    cranial|ligaments?|tendons?|rotator cuff|meniscus|soft[ -]tissue|brain[ -](?:damage\w*|dead)
    \w{{3,}}(?:itis|ectomy|otomy|plasty|algia|opathy|thorax)|disfigur\w+|crippl\w+|disabilit\w+
    scald\w+|blister\w+|scarr\w+|nosebleed|bloodied|comatose|sedat\w+|hypotherm\w+|impairment rating
    (?:banged|beat|beaten|shook|roughed) up|nothing (?:serious|broken)|(?:none|any) the worse
    (?:belt|air ?bag|steering wheel) (?:caught|left|burn\w+|dug|bit|marked|knocked)|head strike
    (?:full|square|him|her) in the (?:gut|{_BODY})|los(?:es?|t|ing) (?:\w+ )?(?:leg|arm|limb|eye)s?
    only (?:the |both )?(?:vehicles?|cars?) (?:was|were) damaged|\d (?:red|yellow|green)s?,? \d \w+
    damage was (?:limited|confined) to (?:the )?(?:vehicles|property)
    (?:hit|blow|knock|bump)s? to the {_BODY}|(?:nerve|organ|muscle|tissue|lung|liver) damage
    checked and cleared|panic attacks?|overnight stay|for observation|hearse
    # Police and ambulance shorthand, and the KABCO letters.
    gcs|a&ox?\d?|(?:neg|pos|no|with|brief) loc|fx|lacs? to|bls|als|ama|tot (?:medic|ems)\w*|ksi
    (?:signed|pt|patient) refusals?|10-(?:7|52)|11-?4[14] (?:rolling|enrt|req\w*)
    code (?:black|blue)|(?-i:ME) (?:was )?(?:notified|resp\w+)
    (?:sev|severity)(?: code| level)?[ :=-]+(?-i:[KABCO])|(?-i:[KABC])-level
    (?:ref|refused|no) trans|(?:head|neck|back|chest) pn|crit cond|conveyed to|cas ?\d
    (?-i:[A-Z]{{1,2}}AS) (?:attended|on scene)
    # Death.
    (?:not|n't) be (?:revived|saved)|(?:not|n't) pull through|inquests?|fatal accident inquiry
    tributes?|(?:no|without) (?:vital signs|signs? of life)|life extinct
    (?:death|the) toll (?:rose|has|stands)
    loved ones|wip(?:ed|ing) out (?:a|an entire) family|has been named|identified as the victim
    victim (?:was|has been) (?:named|identified)
    procurator fiscal|(?:flowers|candles) (?:\w+ ){{1,2}}(?:left|laid|placed)|justice of the peace
    jp resp\w+
    (?:is|are) reeling|laid to rest|rest in peace|met (?:his|her|their) (?:end|maker)|widow\w*
    orphan\w*
    (?:made|make) it out alive|pulled (?:\w+ ){{0,2}}to safety|gofundme|body bag|lucky to be alive
    (?:reported to have|has since|sadly) passed|(?:fight|battle) for life
    bereave\w+|condolences?|mourn\w*|griev\w+|vigil|obituary|tragic\w*|tragedy|undertakers?|corpses?
    (?:specially[ -]trained|family liaison|specialist) officers?|thoughts (?:are|remain|go)
    (?:formal|formally) identif\w+
    (?:serious|major|forensic) (?:collision|crash) (?:\w+ )?(?:unit|team|investigat\w+)
    kill(?:s|ed|ing)?|die[ds]|dying|dead|deaths?|deadly|(?:non-?)?fatal\w*|deceased|decedent|doa
    pronounced|perish\w+|succumb\w+|passed away|drowned|surviv\w+|lifeless|loss of life
    (?:lost|claimed|claiming|took|taking|cost) (?:\w+ ){{1,2}}(?:life|lives)
    expired (?:at|on) (?:the )?scene|coroners?|autops\w+|post-?mortem|morgue|mortuary|funeral
    next of kin|family (?:\w+ ){{1,2}}(?:notified|informed)|manslaughter|homicide
    (?:his|her) body|bodies|body was (?:\w+ )?(?:recovered|found|removed|released)
    # Care.
    hospitals?|hospitali[sz]\w+|hosp|clinic|infirmary|icu|a&e|(?-i:ER)
    (?:intensive|urgent|critical|acute|trauma|palliative|hospice) care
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
    {PERSON} (?:\w+ ){{0,5}}(?:was|were|been) (?:\w+ )?(?:evaluated|examined|assessed)
    (?:fire|rescue|ambulance) personnel|check(?:ed)? on (?:those|everyone|the (?:\w+ )?{PERSON})
    (?:moved|helped|carried|pulled) (?:\w+ ){{0,4}}by (?:bystanders|passers-?by|witnesses)
    air ambulance|(?:in|by|into) an emergency vehicle
    (?:required|needed|requested|by) (?:an? |the )?squad
    (?:looked at|seen|attended to|checked) by (?:\w+ ){{0,2}}(?:rescue|fire|crews?|personnel|staff)
    signed a waiver
    {_MEDICS} (?:\w+ ){{0,2}}(?:arrived|called|requested|dispatched|summoned|responded|attended|took
        |refused|needed|required|crews?|service|on scene)
    mri|(?:ct|cat) scans?|ventilator|ice pack|bandag\w+|band-?aids?|splint(?:s|ed)?|tourniquet
    sutur\w+
    (?:cervical|c)[ -](?:collar|spine)|neck brace|backboard|collared
    crutches|ibuprofen|tylenol|advil
    painkillers?|walk[ -]in (?:cent\w+|facility)|p(?:a)?ediatric\w*|dentist|ambo|hems
    (?:land|air) crews?
    (?:care|air|med|star)[ -]?(?:flight|evac)|physio\w*|orthop\w+|neurolog\w+|defibrillat\w+
    intubat\w+|health ?care|as a precaution
    (?:get|got|getting|be|been) (?:checked|evaluated|examined|assessed)|(?:light|modified) duty
    (?:seek|seeks|seeking|sought) (?:\w+ )?(?:care|help|attention|evaluation)|workers'? comp\w*
    # Money lost, and claims for it.
    (?:damage|cost)s? (?:\w+ ){{1,5}}\d[\d,]* pounds|deductible|compensation|reimburs\w+
    repairs (?:\w+ ){{1,4}}\d\w*|(?:thousands|millions) (?:of \w+ )?(?:in|of|worth of) damage
    (?:dollars|euros|usd|gbp|eur|rmb)|(?:repair|damage|estimated|total) (?:costs?|estimates?|bill)
    (?:economic|financial|monetary) loss\w*
    (?:damages?|loss(?:es)?) (?:\w+ ){{0,2}}(?:estimated|put|valued) (?:at|near|around)
    (?:insurance|legal|compensation|liability|comp) claims?
    (?:filed|made|submitted|received) an? claim|claim(?:ed|ing|s)?(?: for)? damages|lawsuit|sued
    counsel|solicitors?|attorneys?|lawyers?|litigation|demand letter
    according to an? claim|letter of representation
    repairs? (?:was|were|costs?|totall?ed) (?:about |around )?\d\w*
    # Clearance.
    cleared the (?:road|roadway|highway|lanes|crash) (?:by|at|after|within)|re-?open\w*
    (?:closed|shut|blocked|in place) (?:\w+ ){{0,4}}(?:until|overnight|for (?:most|much
        |the rest) of)
    delays (?:\w+ )?(?:eased|cleared)|clean-?up|(?:expected to|will|could) cost
    {_WAY} (?:\w+ ){{0,3}}(?:flow\w*|moving|running|open) (?:again|normally|freely)
    (?:closures?|cordon) (?:\w+ ){{1,2}}lifted
    (?:scene|crash|wreck\w*|incident|accident|debris|lanes?|road|roadway) (?:was|were|had been
        |is) (?:\w+ )?(?:cleared|clear by)
    (?:scene|incident|crash|lanes?|road|roadway) cleared
    (?:lanes?|road|roadway) (?:was |were |now )?opened|back open|all lanes (?:are |were |now )?open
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
    (?:(?:pulled over|stopped) to exchange|exchang(?:e|ed|ing)
        |swapped) (?:\w+ ){{0,3}}(?:information|info|details)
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
    (?:ems|paramedic|medic|medical|emergency services|first responder) (?:vehicle|van|truck|suv)
    (?:became|becoming|fell|went) (?:unconscious|unresponsive|dizzy)
    (?:treated|pressure-treated) (?:wood\w*|lumber|with salt|road\w*)
    (?:road|roadway|surface|bridge) (?:\w+ ){{1,3}}treated|(?:end|surface|guardrail) treatment
    being transported (?:on|in) (?:the |a |its )?(?:trailer|bed|flatbed)
    (?:taken away|(?:taken|transported) from the scene) (?:by|on) (?:a )?(?:tow|flatbed)
    transported (?:back )?(?:to|by|on) (?:\w+ ){{0,3}}(?:depot|garage|yard|lot|shop|tow|flatbed
        |wrecker)
    {VEHICLE} (?:had )?transported (?:\w+ )?(?:gravel|sand|cargo|goods|fuel|logs|timber|livestock
        |a load)
    (?:without|not stop to) exchang\w+|dislocated from|infiniti fx|{VEHICLE} limped
    all right (?:front|rear)
    all right (?:lanes?|side|turns?|wheels?|tires?)
    (?:felt|feeling) dizzy (?:and|before) (?:drift|veer|swerv|lost|los|cross|ran|left)\w*
    (?:a|more|less|very) pronounced|pronounced (?:curve|dip|slope|grade)|bodies of water
    (?:his|her|their) (?:back|head) (?:tires?|wheels?|bumper|end|lights?)|dead[ -]man'?s?
    (?:broken?|crushed|twisted) (?:\w+ ){{0,2}}(?:(?:back|head) (?:window|glass|light|lamp|axle)s?|
        (?:control|wiper|mirror|gate) arm)
    (?:turn|mov|lift|plac|remov|rais|wav|extend|press|us|touch|contact|clipp|brush|tak|putt|keep)
        (?:ed|ing) (?:his|her|their|my) (?:\w+ )?{_BODY}
    (?:foot|feet|hands?) (?:had )?(?:slipped|(?:was|were) (?:on|off|not on|stuck))|head was turned
    {_BODY} (?:was|were) (?:struck|hit|run over|contacted|clipped)|back was to
    knocked out of (?:gear|the|its)
    (?:surface|paint|tire) abrasions?
    (?:abrasion|scrape|scratche)s? (?:on|to) (?:\S+ ){{0,4}}(?:bumper|mirror|door|fender|panel|wheel
        |tire|sensor|paint|{VEHICLE})
    (?:vehicle|av|car|truck|load|trailer) (?:was|remained) stable
    complain\w+ of (?:\w+ ){{0,2}}(?:brakes?|steering|glare)
""")
OUTCOME = Phrases(
    rf"{_OUTCOMES}|[$£€] ?\d|\b[DP]\d ?\([KABCO]\)|\(K\)", unless=Phrases(_LOOK_ALIKES)
)

_RESPONDERS = r"""
    ambulances?|fire ?fighters?|firem[ae]n|fire (?:crews?|service|brigade|department|dept|engines?
        |trucks?|and rescue)|responders?|rescue\w*|helicopter|sffd|lafd|fd|chaplain
"""
RESPONDER = Phrases(words(_RESPONDERS))
# Words with an innocent use too. They tell of an outcome unless their clause tells of the crash.
HINT = Phrases(
    words(rf"""
    # The body.
    (?:his|her|their|my|{PERSON}'s?) (?:\w+ ){{0,2}}(?:{_BODY}|eyes?|ears?|body|condition)
    neck|chest|knees?|wrists?|ankles?|hips?|ribs?|elbows?|pelvi[cs]|spin(?:e|al)|skull|forehead
    scalp
    lungs?|spleen|liver|kidneys?|brain|organs?|abdom\w+|muscles?|ligaments?|tendons?|tissue|nerves?
    vertebra\w*|lumbar|cervical|sternum|clavicle|tibia|femur|acl|(?:lower|upper) back|skin|blood
    pulse
    (?:left|right|lower|upper|both) (?:legs?|knees?|foot|feet|thigh|shin|forearm|eye|ear)|groin
    buttocks?
    # How it feels.
    conscious\w*|responsive|breathing|faint\w*|dazed|disorient\w+|stunned|startl\w+|frighten\w+
    shock\w*|shaken|shaking
    distress\w*|anxi\w+|upset|crying|screaming|sick|ill|illness|unwell|numb|stiff|tender|blurr\w+
    (?:felt|feels?|feeling) (?:\w+ )?(?:good|well|bad|weak|off|better|worse)|pregnan\w+
    physically (?:fine|ok\w*|well|affected|sound|\w*harmed)|affected physically
    (?:his|her|their|good|ill) health|redness|(?:slight|minor) grazing|suffering|harm
    (?:remained|lying|lay|laying|stayed|was) (?:\w+ )?on the (?:ground|pavement|floor)
    motionless|impaled|grazes|complaints?|worst of it
    rehab\w*|slumped|collapsed at
    alive|(?:got|stood|get|stand) (?:back )?up|(?:not|n't) make it|recover(?:y|ing)|prognosis|vitals
    # Remedies, and those who bring them.
    medicat\w+|medicines?|prescri\w+|oxygen|sling|ward|aid(?:ed|ing)?|tended|tending|freed|revive\w*
    (?:needed|need|offered|rendered|gave|requested|provided) (?:any )?(?:help|assistance)|check-?up
    (?:taken|carried|brought|rushed|flown|airlifted) to|precaution|evacuated|escaped|ordeal
    in a (?:wheelchair|cast|brace|boot)|(?:stayed|remained) down|chopper|memorial (?:at|was|has)
    (?:left|leaving|leaves) (?:him|them|me|her (?:\w+ed|with|in|black|unable)|(?:the|an?|both|one
        |two) (?:\w+ )?{PERSON})
    (?:took|drove|brought|carried|rushed|ferried|collected) (?:him|her|them|(?:the|both) {PERSON})
    (?:call\w* |dial\w* )(?:911|999)|9-1-1
    {_RESPONDERS}
    (?:crews?|units?) (?:attended|responded)|traffic resumed|precautionary
    appeal\w* for|urging witnesses|come forward|anyone (?:with|who)
    """),
    unless=Phrases(
        words(rf"""
    blood[ -](?:alcohol|test|draw|sample|sugar)|shock absorbers?|recovery (?:truck|vehicle|area)
    (?:v\d|unit \d|{VEHICLE} \d)(?:,| was| is) an? (?:\w+ )?ambulance|an ambulance (?:\w+ing|with)
    (?:his|her|their) (?:\w+ )?(?:foot|feet|hands?|eyes) (?:\w+ )?(?:slipped|off|on the (?:brake|gas
        |wheel|road))|(?:sun|glare|lights?) (?:\w+ ){{0,2}}in (?:his|her|their) eyes
    brought to (?:an? )?(?:\w+ )?(?:stop|halt|rest|standstill)
    (?-i:[A-Z][a-z]+ Neck|(?:Ward|Neck|Rescue) [A-Z][a-z]+)
    """)
    ),
)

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
    this (?:\S+ )?update|(?:actual|correct) time|indicated in the narrative
    (?:updated?|amended|supplemental|initial|original|previous|prior|\w+[ -]day) (?:incident )?
        (?:report|submission)
    (?:report|narrative|contents?)(?: \w+){0,3} unchanged|no updates|police report will
    no (?:new|additional|further) information|investigation is being conducted
    received (?:\w+ )?(?:notice|notification|word) (?:that|from)
    """)
)
