"""Whether a narrative is in a language that the rules cover: English or Chinese."""

import re

from featurestore.masking.phrases import Phrases, either
from featurestore.masking.scripts import HAN
from featurestore.masking.vocabulary import is_known

# Words that mark English, police shorthand included. Those that are just as common in a
# neighbouring language (a, in, no, on, was) are no evidence and are left out.
_ENGLISH = """
the and with from that this were been being has have had not into onto while when then than after
before which who his her their they she it its there of to at by for is are off out over under near
behind ahead through across against between both other another one two three four first second all
vehicle vehicles veh vehs car cars truck trucks lorry suv pickup sedan trailer semi motorcycle bike
bicycle cyclist pedestrian ped driver drivers drvr drv passenger rider unit units operator witness
crash crashed collision collided accident struck strikes striking strike hit hits rear ended end
rearended sideswipe sideswiped swipe head front side left right lane lanes road roadway rd street
ave hwy highway freeway ramp shoulder median ditch tree pole fence wall curb kerb guardrail barrier
intersection junction light sign signal stop stopped stopping turn turned turning ran run lost
speed speeding mph slow slowed brake braked braking failed fail yield fty ftyrow dui dwi mva mvc
mvi nb sb eb wb north south east west northbound southbound eastbound westbound traveling
travelling trav rolled rollover overturned flipped spun skidded swerved backed backing parked
parking merged merging damage damaged dmg towed tow fire rain snow ice wet fog dark deer single
multi minor severe serious injury injuries injured inj killed died dead hurt none unknown unk poss
report reported narrative redacted contain confidential information see police officer traffic work
zone airbag deployed
tractor bridge
"""
ENGLISH = frozenset(_ENGLISH.split())

# Common words of other languages in the Latin script, and their words for casualties.
_FOREIGN = Phrases(
    r"(?:^|[ (\n])"
    + either(r"""
    # Small words count in lower case only, which spares Los Angeles and El Camino.
    el|los|las|del|una|por|con|que|fue|se|su|al|y|en|de|la|contra|sin|dos|uma?|com|foi|em|ao|il|di
    che|della|nel|sono|stato|uno|cu|le|les|une?|des|du|et|est|dans|sur|avec|au|aux
    der|das|und|ein|eine[mnr]?|mit|auf|wurden?|ist|dem|den|im|zu|nicht|het|een|werd|op|och|og|ikke
    ble|blev|nie|jest|ve|bir|ile|yang|dan|ang|ng|mga
    (?i:veh[ií]culos?|ve[ií]c[ou]l[oi]s?|coche|carro|choque|conducente|voiture|cami[oó]n|conducteur)
    (?i:herid[oa]s?|muert[oa]s?|lesionad[oa]s?|lesiones|falleci\pL*|muri[oó]|ferid[oa]s?|mort[oaie]?s?)
    (?i:ferit[oaie]|morreu|accidente|acidente|incidente|ospedale|atropell?\pL+|bless[ée]e?s|blessée?)
    (?i:tuée?s?|décédée?s?|fahrer\w*|\w{0,20}unfall|pkw|lkw|\w{0,20}verletzt\w*|tote[rn]|getötet|gewond\w*)
    (?i:v[ée]hicules?)|\p{Ll}*[à-öø-ſơưạ-ỹ]\p{Ll}*
    (?i:skadad\w*|wypad\w+|kierowca|tewas|kecelakaan)
    """)
    + r"(?:$|[ ,.;:!?)\n])",
    unless=Phrases(
        r"\b(?:en +route|et +al|est\.)|\p{Lu}\pL+ +(?:(?:de|del|la|las|los|du|y) +)+\p{Lu}"
    ),
)
_OTHER_SCRIPT = Phrases(r"[^\P{L}\p{Latin}\p{Han}\p{Common}\p{Bopomofo}]+")
_JAPANESE = Phrases("[両転軽険駅県]|死者[0-9]+名|追突|負傷者")
_SENTENCE = re.compile(r"[.!?\n。]")
_NAME = re.compile(r" [A-Z][a-z]+ [A-Z][a-z]")
_SPACES = bytes(code if bytes([code]).isalpha() or code > 127 else 32 for code in range(256))
_ENGLISH_BYTES = frozenset(word.encode() for word in ENGLISH)
_ENOUGH_TO_TELL = 4


def is_covered(text: str) -> bool:
    """False if the text, or any sentence of it, is in another language."""
    if text.isascii() and is_known(text):
        return True
    if not text.isascii():
        # A letter or two, such as a delta, is a symbol and not a language.
        if sum(end - start for start, end in _OTHER_SCRIPT.spans(text)) > 2:
            return False
        if HAN.occur_in(text):
            return not _JAPANESE.occur_in(text) and not _has_foreign_sentence(text)
    if _has_foreign_sentence(text):
        return False
    # The opening is enough to tell English from a language that no list here knows.
    opening = _words(text[:300])
    known = sum(map(_ENGLISH_BYTES.__contains__, opening))
    if known * 10 >= len(opening) or sum(len(word) > 3 for word in opening) < _ENOUGH_TO_TELL:
        return True
    inflected = sum(len(word) > 5 and word.endswith((b"ed", b"ing")) for word in opening)
    names = len(_NAME.findall(text[:300]))
    return (known + inflected) * 5 >= max(1, sum(len(word) > 2 for word in opening) - 2 * names)


def _has_foreign_sentence(text: str) -> bool:
    text = text.lower() if text.isupper() else text
    if not _FOREIGN.occur_in(text):
        return False
    for sentence in _SENTENCE.split(text):
        # A match takes the space on each side, so neighbouring words need one each.
        found = _FOREIGN.spans(sentence.replace(" ", "  "))
        # A long word is about a crash, and counts double.
        weight = sum(2 if end - start > 6 else 1 for start, end in found)
        if weight > max(1, sum(map(_ENGLISH_BYTES.__contains__, _words(sentence)))):
            return True
    return False


def _words(text: str) -> list[bytes]:
    return text.encode().lower().translate(_SPACES).split()
