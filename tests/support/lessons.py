"""Made-up narratives with the answers of a teacher that follows known rules."""

import random

from extractor.recipes import Recipe

RECIPE = Recipe.model_validate(
    {
        "name": "struck",
        "fields": [
            {"name": "force", "type": "score", "ask": "How hard?", "range": [0, 5]},
            {
                "name": "struck",
                "type": "choice",
                "ask": "What?",
                "options": ["tree", "wall", "deer"],
            },
            {"name": "causes", "type": "choices", "ask": "Why?", "options": ["ice", "fog", "wind"]},
            {"name": "rolled", "type": "flag", "ask": "Did it roll?"},
            {"name": "evidence", "type": "quotes", "ask": "Which words?"},
        ],
    }
)

ENGLISH = {
    "opening": "A car was on route {route} near post {post} {speed}. ",
    "speeds": ["at a crawl", "at a steady pace", "at great speed"],
    "causes": {"ice": "The surface was frozen. ", "fog": "Thick fog had come down. "},
    "struck": {"tree": "hit an oak", "wall": "hit a brick wall", "deer": "hit a deer"},
    "endings": ["It {} and stopped.", "It {} and overturned."],
    "notice": "Vehicle permit {route} is renewed under form {post} for the coming year.",
}
CHINESE = {
    "opening": "小客車在國道{route}號{post}公里處{speed}，",
    "speeds": ["緩慢前進", "正常行駛", "高速狂飆"],
    "causes": {"ice": "路面結冰，", "fog": "當時濃霧，"},
    "struck": {"tree": "撞上路樹", "wall": "撞擊圍牆", "deer": "撞到水鹿"},
    "endings": ["{}後停下。", "{}後翻覆。"],
    "notice": "第{route}號公告，表格{post}已經換發。",
}


def lessons(count, language=ENGLISH, seed=0):
    """Pairs of a text and its answer. One in ten is a notice, with no crash in it."""
    draw = random.Random(seed)
    for number in range(count):
        place = {"route": draw.randrange(10, 9000), "post": draw.randrange(10, 9000)}
        if number % 10 == 9:
            yield language["notice"].format(**place), {"is_crash": False}
            continue
        speed, rolled = draw.randrange(3), draw.random() < 0.4
        causes = [cause for cause in language["causes"] if draw.random() < 0.4]
        struck = draw.choice(list(language["struck"]))
        text = language["opening"].format(speed=language["speeds"][speed], **place)
        text += "".join(language["causes"][cause] for cause in causes)
        text += language["endings"][rolled].format(language["struck"][struck])
        answer = {"force": 2 * speed + rolled, "struck": struck, "causes": causes, "rolled": rolled}
        yield text, answer | {"evidence": [language["struck"][struck]], "is_crash": True}
