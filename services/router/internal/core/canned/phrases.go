package canned

// A phrase is one sentence in English, Traditional and Simplified Chinese.
type phrase [3]string

var openings = [...]phrase{
	Unavailable: {
		"No model could answer this request. Try again shortly, or follow your runbook meanwhile.",
		"目前沒有模型能回答這個請求。請稍後再試，或先依照應變手冊處理。",
		"目前没有模型能回答这个请求。请稍后重试，或先按照应急手册处理。",
	},
	Limited: {
		"Every model for this request has reached a limit. Try again later, or ask an admin to raise it.",
		"這個請求可用的模型都已達到上限。請稍後再試，或請管理員調高上限。",
		"这个请求可用的模型都已达到上限。请稍后重试，或请管理员调高上限。",
	},
	Refused: {
		"This request cannot be answered. Try putting it another way, or ask your on-call engineer.",
		"無法回答這個請求。請換個方式描述，或洽詢值班工程師。",
		"无法回答这个请求。请换个方式描述，或咨询值班工程师。",
	},
	Paused: {
		"Answers from models are paused for now. Try again later, or ask your on-call engineer.",
		"模型回答目前已暫停。請稍後再試，或洽詢值班工程師。",
		"模型回答目前已暂停。请稍后重试，或咨询值班工程师。",
	},
	Handoff: {
		"This request has been handed to a person. If it cannot wait, page your on-call engineer.",
		"這個請求已轉交專人處理。若無法等候，請直接呼叫值班工程師。",
		"这个请求已转交人工处理。如果无法等待，请直接呼叫值班工程师。",
	},
	LastResort: {
		"This request could not be answered, nor handed to a person. Contact your on-call engineer directly.",
		"這個請求無法回答，也無法轉交專人。請直接聯絡值班工程師。",
		"这个请求无法回答，也无法转交人工。请直接联系值班工程师。",
	},
}

var troubles = [...]phrase{
	Failing: {"{target} is failing", "{target} 發生故障", "{target} 发生故障"},
	Unreachable: {
		"{target} is not reachable, so check that {provider} is running at {host}",
		"無法連線到 {target}，請確認 {provider} 正在 {host} 執行",
		"无法连接到 {target}，请确认 {provider} 正在 {host} 运行",
	},
	NoList: {
		"{provider} does not list its models, so {model} might forward to a cloud; make {host} answer GET /api/tags",
		"{provider} 沒有列出模型，無法確認 {model} 不會轉送到雲端，請讓 {host} 回應 GET /api/tags",
		"{provider} 没有列出模型，无法确认 {model} 不会转发到云端，请让 {host} 响应 GET /api/tags",
	},
	TooSlow: {"{target} did not answer in time", "{target} 未及時回應", "{target} 未及时响应"},
	NotInstalled: {
		"{model} is not installed, so run `ollama pull {model}`",
		"尚未安裝 {model}，請執行 `ollama pull {model}`",
		"尚未安装 {model}，请运行 `ollama pull {model}`",
	},
	NoSuchModel: {
		"{provider} has no model {model}, so correct the configuration",
		"{provider} 沒有 {model} 這個模型，請修正設定",
		"{provider} 没有 {model} 这个模型，请修正配置",
	},
	KeyRejected: {
		"{target} rejected Signalbox's key, so check {key}",
		"{target} 拒絕了 Signalbox 的金鑰，請檢查 {key}",
		"{target} 拒绝了 Signalbox 的密钥，请检查 {key}",
	},
	NoCredit:    {"{target} has no credit left, so top up the account", "{target} 的額度已用完，請儲值", "{target} 的余额已用完，请充值"},
	RateLimited: {"{target} is at its rate limit", "{target} 已達速率上限", "{target} 已达速率上限"},
	QuotaSpent:  {"{target} has spent the provider's daily quota", "{target} 的每日配額已用完", "{target} 的每日配额已用完"},
	BudgetSpent: {"{target} is over budget", "{target} 已超出預算", "{target} 已超出预算"},
	Unpriced: {
		"{target} has no price for a USD budget to count, so set one",
		"{target} 沒有價格，無法計入美元預算，請設定價格",
		"{target} 没有价格，无法计入美元预算，请配置价格",
	},
	CannotRecord: {
		"{target} is not called while its usage cannot be recorded, so check the tokens service and the router's disk",
		"無法記錄用量時不會呼叫 {target}，請檢查 tokens 服務與路由器的磁碟",
		"无法记录用量时不会调用 {target}，请检查 tokens 服务与路由器的磁盘",
	},
	CannotTake: {"{target} cannot take this request", "{target} 無法處理這個請求", "{target} 无法处理这个请求"},
}

var (
	mustStayLocal = phrase{"It must stay local, so no cloud was tried.", "它必須留在本地，因此沒有嘗試雲端。", "它必须留在本地，因此没有尝试云端。"}
	checkerDown   = phrase{"A safety checker is down.", "安全檢查目前無法使用。", "安全检查目前无法使用。"}
	causeIs       = phrase{"Cause: %s.", "原因：%s。", "原因：%s。"}
	receiptIs     = phrase{"Fetch the answer at /v1/handoffs/%s.", "請至 /v1/handoffs/%s 取得回覆。", "请到 /v1/handoffs/%s 获取回复。"}
	contactIs     = phrase{"Contact: %s.", "聯絡方式：%s。", "联系方式：%s。"}
	requestIs     = phrase{"Request id: %s", "請求編號：%s", "请求编号：%s"}
	separator     = phrase{"; ", "；", "；"}
	space         = phrase{" ", "", ""}
)
