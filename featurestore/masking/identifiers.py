"""Phones, e-mail, plates, VINs, addresses and ID numbers, with the labels that announce them."""

from featurestore.masking.phrases import Phrases, either
from featurestore.masking.scripts import both_scripts
from featurestore.masking.seams import CUT

_NUMBER = r"(?: ?(?:number|num|no\b\.?|#))?(?: is| was| of)?[ :#]*"
_CODE = r"(?-i:(?:[A-Z]{1,4}[ -]){0,2}[A-Z]*\d[A-Z\d]*(?:-[A-Z\d]+)*(?: [A-Z]{3}\b| \d{3,4}\b)?)"
_PHONE_LABEL = rf"(?:\b(?:(?:cell |tele)?phone|tel|cell|mobile|fax|ph)\b\.?{_NUMBER})?"
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\w+ \w+,? \d{4})"
_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"

_IDENTIFIERS = either(rf"""
    (?:\be-?mail(?: address)?[ :]*)?[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
    \bhttps?://[!-~]*[\w/]
    {_PHONE_LABEL}(?:\+?\b1[ .-])?(?:\(\d{{3}}\) ?|\b\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}\b
    {_PHONE_LABEL}\+\d{{1,3}}[ -]?(?:\(?\d{{1,4}}\)?[ -]?){{1,3}}\d{{4,8}}\b
    {_PHONE_LABEL}(?:\(0\d{{1,3}}\) ?|\b0\d{{1,4}}[ -])\d{{3,4}}[ -]?\d{{3,4}}\b
    {_PHONE_LABEL}\b1[3-9]\d[ -]?[\d*]{{4}}[ -]?\d{{4}}\b
    {_PHONE_LABEL[:-1]}\d{{3}}[ .-]?\d{{4}}\b|\b[2-9]\d\d-\d\d(?:[1-9]\d|0[1-9])\b
    (?:\bssn{_NUMBER})?\b\d{{3}}-\d\d-\d{{4}}\b
    \b(?:d\.?o\.?b\b\.?|date of birth|born(?: on)?)[ :]*{_DATE}
    (?:\b(?:with|bearing) )?(?:\b(?-i:[A-Z]{{2}}) )?\b(?:licen[cs]e |number )?(?:plates?|tag
        |registration|reg|lic|lp|vin)\b\.?{_NUMBER}{_CODE}
    \b(?:(?:driver'?s?|driving) )?(?:licen[cs]e|dl|oln|passport|ssn|policy|badge|employee id
        |id card){_NUMBER}{_CODE}
    \b(?:case|report|incident|citation|claim|reference) ?(?:number|no\b\.?|#|id\b)[ :#]*{_CODE}
    \breference(?: file)?[ :#(]+\d[\d-]{{4,}}
    \b[A-HJ-NPR-Z\d]{{11}}[A-HJ-NPR-Z\d*]{{2}}[\d*]{{3}}(?:\d\b|\*)
    \b(?:who )?(?:resid(?:es|ing)|liv(?:es|ing)) at \d+ [^,.;]{{1,40}}
    (?:家住|现住|住址|户籍地)[^，。；,;)）]{{1,40}}
    # Long numbers, Taiwan's ID cards, and plates from California, Britain and Taiwan.
    {_PHONE_LABEL}\b\d{{9,}}x?\b|\b\d{{6}}\*{{4,10}}\d{{2,4}}x?\b
    (?-i:\b(?:[A-Z]\d{{7,9}}|\d[A-Z]{{3}}\d{{3}}|[A-Z]{{2}}\d\d ?[A-Z]{{3}}|[A-Z]{{3}}-?\d{{4}}
        |\d{{4}}-[A-Z]{{2}})\b)
    (?-i:[{_PROVINCES}][A-Z][ ·•.-]?[A-Z\d*×]{{4,6}})[挂学警]?
        (?:[(（]\p{{Han}}[A-Z][A-Z\d]{{4,5}}挂[)）])?(?:号牌?)?
    (?:车牌号?码?|车号|牌照|号牌)[为是:： ]*[A-Z\d]{{2,4}}-?[A-Z\d]{{2,4}}
""")
_CHINESE_LABEL = (
    "(?:(?:(?:报警|联系|联络|车主)?(?:电话|手机)|(?:居民)?身份证字?|身分证字?|驾驶证|驾照|车牌|车架|牌照"
    "|号牌|车号|电子邮[箱件]|邮箱|信箱)号?码?[为是:： ]*)?"
)

_PATTERNS = Phrases(
    both_scripts(f"(?i){_CHINESE_LABEL}{_IDENTIFIERS}"),
    # Roads, models and units that are shaped like a plate.
    unless=Phrases(
        r"(?i)\b(?:(?:hwy|rte|gmc|ram|(?-i:[A-Z]L[SKCE]))-?\d{3,4}|(?:us|sr|sh|cr|fm|rt|mm)\d\d ?"
        r"(?-i:[A-Z]{3})|(?:plates?|tag|reg|registration|policy) (?:of |was |is )?"
        r"(?:(?-i:[A-Z]{1,4}) ){0,2}[vu]?\d\d?(?:[ ,.']|$))"
    ),
)


def cut_identifiers(text: str) -> str:
    return _PATTERNS.replace(text, CUT)
