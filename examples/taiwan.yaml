sheet: 交通事故簡報通報資料
text: 簡訊內容
time: [年, 月, 日, 時, 分]
# There is no id. A third of the rows are exact repeats, which count once, and a few dozen messages
# recur with other details, which count as incidents of their own.
each-row: true
timezone: Asia/Taipei
label: 事故類型
classes: [A3, A2, A1]  # damage only, injury, fatal
duration: 處理分鐘
# What is known at the scene: the place, the lanes blocked, the vehicles and the kind of incident.
# Casualties, response and clearance times and later closures are left out.
features: [國道名稱, 方向, 里程, 分局,
  內路肩, 內車道, 中內車道, 中車道, 中外車道, 外車道, 外路肩, 匝道,
  肇事車輛, 車輛1, 車輛2, 車輛3,
  翻覆事故註記, 施工事故註記, 危險物品車輛註記, 車輛起火註記, 冒煙車事故註記]
categories: 分局
# These are closing reports, and all three reflect how the incident turned out.
mask:
  - '(?:高公局)?.控通報|(?:\d級?(?:提?升|降)[至為]?)?\d級'  # the alert level
  - '(?:回堵|車多|壅塞)(?:[^\d()]{0,4}[\d.]+\s*(?:[kK][mM]?|公里|公尺))?'  # the queue
  - '[結續初]報|更正為?|更新為?|修正為?'  # report and correction marks
