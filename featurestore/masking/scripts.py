"""Chinese rules are written once, in Simplified characters, and widened to Traditional ones."""

import re

from featurestore.masking.phrases import Phrases

HAN = Phrases(r"\p{Han}")

# A Simplified character, then its Traditional forms. A test checks that none is missing.
_FORMS = """
万萬 与與 东東 两兩 严嚴 丧喪 个個 为為爲 乔喬 于於 亏虧 云雲 产產 仪儀 众眾衆 伟偉 伤傷 体體
余餘 侧側 倾傾 偿償 儿兒 内內 军軍 冯馮 冲沖衝 况況 击擊 刘劉 别別 制製 刹剎 剐剮 剧劇 务務
动動 劳勞 势勢 医醫 华華 占佔 卢盧 卫衛衞 历歷 压壓 双雙 发發 变變 台臺 叶葉 号號 后後 吓嚇
吕呂 吴吳 呕嘔 员員 周週 回迴 困睏 国國 场場 坏壞 块塊 坠墜 处處 复復複 头頭 夹夾 夺奪 妇婦
孙孫 学學 宁寧 实實 对對 导導 尸屍 属屬 岁歲 币幣 带帶 并並併 庄莊 床牀 应應 废廢 开開 张張
弯彎 弹彈 强強 当當 征徵 志誌 总總 恶惡 悬懸 惊驚 惨慘 户戶 扎紮 扑撲 抛拋 抢搶 护護 报報 担擔
拥擁 拨撥 挂掛 损損 捡撿 换換 据據 数數 断斷 无無 时時 晋晉 晕暈 术術 机機 来來 杨楊 栏欄 检檢
横橫 欧歐 殒殞 殡殯 毁毀燬 毕畢 毙斃 气氣 汤湯 没沒 沪滬 泄洩 洒灑 测測 济濟 温溫 游遊 湿溼濕
滚滾 灭滅 灯燈 灵靈 点點 烟煙 烧燒 烫燙 现現 琼瓊 电電 畅暢 疗療 痪瘓 瘫癱 监監 着著 码碼 确確
碍礙 碾輾 礼禮 祸禍 离離 积積 稳穩 简簡 类類 粤粵 系係 紧緊 红紅 约約 纪紀 纾紓 线綫線 经經
结結 络絡 绝絕 绪緒 续續 维維 绿綠 缝縫 罗羅 群羣 联聯 肿腫 脉脈 脏髒 脑腦 脚腳 脱脫 脸臉 苏蘇
范範 荡盪蕩 荣榮 药藥 萧蕭 蒋蔣 虚虛 观觀 规規 视視 计計 认認 让讓 许許 设設 证證 识識 诊診
试試 话話 调調 谢謝 谭譚 负負 财財 责責 货貨 贵貴 费費 贺賀 贾賈 资資 赔賠 赖賴 赣贛 赵趙 赶趕
踪蹤 车車 转轉 轮輪 轻輕 载載 较較 辆輛 辗輾 辽遼 达達 过過 运運 还還 进進 违違 连連 迹跡 适適
遗遺 邓鄧 邮郵 邹鄒 郑鄭 针針 钟鍾鐘 钱錢 锁鎖 锚錨 长長 门門 闪閃 闫閆 闭閉 闯闖 间間 闷悶
闽閩 陆陸 陈陳 陕陝 险險 难難 雾霧 韦韋 韩韓 顺順 顾顧 颅顱 颈頸 颜顏 额額 饮飲 马馬 驳駁 驶駛
驾駕 验驗 骑騎 鲁魯 黄黃 龙龍 龚龔
"""
_VARIANTS = {forms[0]: forms for forms in _FORMS.split()}
_PART = re.compile(r"\[(?:\\.|[^\]])*\]|\\.|[^\x00-\x7f]")


def both_scripts(pattern: str) -> str:
    """Widen a pattern so that each character also matches its Traditional forms."""

    def widen(match: re.Match[str]) -> str:
        widened = "".join(_VARIANTS.get(character, character) for character in match[0])
        return f"[{widened}]" if match[0] in _VARIANTS else widened

    return _PART.sub(widen, pattern)
