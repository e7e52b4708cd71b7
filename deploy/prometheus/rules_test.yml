rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a budget passes its marks once, however many replicas report it
    interval: 1m
    input_series:
      - {series: 'signalbox_budget_limit{instance="a", scope="provider", name="claude", period="day", unit="tokens"}', values: 1000x5}
      - {series: 'signalbox_budget_spent{instance="a", scope="provider", name="claude", period="day", unit="tokens"}', values: 0 699 700 850 1000 0}
      - {series: 'signalbox_budget_limit{instance="b", scope="provider", name="claude", period="day", unit="tokens"}', values: 1000x5}
      - {series: 'signalbox_budget_spent{instance="b", scope="provider", name="claude", period="day", unit="tokens"}', values: 0 699 700 850 1000 0}
      - {series: 'signalbox_budget_limit{instance="a", scope="key", name="banned", period="day", unit="usd"}', values: 0x5}
      - {series: 'signalbox_budget_spent{instance="a", scope="key", name="banned", period="day", unit="usd"}', values: 1x5}
    alert_rule_test:
      - {alertname: SignalboxBudgetHigh, eval_time: 1m}
      - alertname: SignalboxBudgetHigh
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info, scope: provider, name: claude, period: day, unit: tokens}
            exp_annotations: {summary: "The provider claude has used 70% of the day's tokens."}
      - {alertname: SignalboxBudgetAlmostSpent, eval_time: 2m}
      - {alertname: SignalboxBudgetHigh, eval_time: 3m}
      - alertname: SignalboxBudgetAlmostSpent
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, scope: provider, name: claude, period: day, unit: tokens}
            exp_annotations:
              summary: "The provider claude has used 85% of the day's tokens."
              description: Requests that do not fit move to their next target. See GET /v1/budgets.
      - {alertname: SignalboxBudgetAlmostSpent, eval_time: 5m}

  - name: fast spending counts against the month alone
    interval: 1m
    input_series:
      - {series: 'signalbox_budget_limit{scope="key", name="ci", period="month", unit="usd"}', values: 100x70}
      - {series: 'signalbox_budget_spent{scope="key", name="ci", period="month", unit="usd"}', values: 0+0.25x70}
      - {series: 'signalbox_budget_limit{scope="key", name="ci", period="day", unit="usd"}', values: 30x70}
      - {series: 'signalbox_budget_spent{scope="key", name="ci", period="day", unit="usd"}', values: 0+0.25x70}
      - {series: 'signalbox_budget_limit{scope="key", name="calm", period="month", unit="usd"}', values: 100x70}
      - {series: 'signalbox_budget_spent{scope="key", name="calm", period="month", unit="usd"}', values: 0+0.1x70}
    alert_rule_test:
      - alertname: SignalboxBudgetBurningFast
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, scope: key, name: ci, period: month, unit: usd}
            exp_annotations: {summary: "The key ci has used over a tenth of the month's usd within an hour."}

  - name: a healthy system is quiet
    interval: 1m
    input_series:
      - {series: 'up{job="signalbox", instance="a"}', values: 1x10 0 1x30}
      - {series: 'up{job="node", instance="b"}', values: 0x40}
      - {series: 'signalbox_requests_total{level="0"}', values: 0+100x40}
      - {series: 'signalbox_requests_total{level="2"}', values: 0+10x40}
      - {series: 'signalbox_requests_total{level="3"}', values: 0+5x40}
      - {series: 'llm_requests_total{provider="gemini", model="flash"}', values: 0+100x40}
      - {series: 'llm_requests_failed_total{provider="gemini", model="flash", cause="timeout"}', values: 0+10x40}
      - {series: 'signalbox_breaker_open{provider="gemini", model="flash"}', values: 0x10 1 0x30}
      - {series: 'signalbox_queue_length{provider="ollama", model="qwen"}', values: 0x10 50x5 0x25}
      - {series: 'signalbox_peer_failures_total{service="intent"}', values: 0x10 3x30}
      - {series: 'signalbox_refusals_total{by="input"}', values: 0+1x40}
      - {series: 'signalbox_notices_failed_total{channel="telegram"}', values: 0x10 2x30}
      - {series: signalbox_spool_pending, values: 20x40}
      - {series: signalbox_spool_failing, values: 0x40}
      - {series: signalbox_forced_level, values: 3x10 0x30}
      - {series: signalbox_handoffs_waiting, values: 1x10 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[40m])', eval_time: 40m}

  - name: models fail
    interval: 1m
    input_series:
      - {series: 'signalbox_requests_total{level="0"}', values: 0+50x20}
      - {series: 'signalbox_requests_total{level="2"}', values: 0+30x20}
      - {series: 'signalbox_requests_total{level="3"}', values: 0+15x20}
      - {series: 'signalbox_requests_total{level="4"}', values: 0+5x20}
      - {series: 'llm_requests_total{provider="gemini", model="flash"}', values: 0+100x20}
      - {series: 'llm_requests_failed_total{provider="gemini", model="flash", cause="timeout"}', values: 0+20x20}
      - {series: 'llm_requests_failed_total{provider="gemini", model="flash", cause="unavailable"}', values: 0+20x20}
      - {series: 'signalbox_breaker_open{provider="gemini", model="flash"}', values: 1x13 0 1x5}
      - {series: 'signalbox_queue_length{provider="ollama", model="qwen"}', values: 40x20}
      - {series: 'signalbox_queue_length{provider="ollama", model="llama"}', values: 40x20}
    alert_rule_test:
      - {alertname: SignalboxNotAnswering, eval_time: 4m}
      - alertname: SignalboxNotAnswering
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "20% of requests get no model's answer."
              description: GET /v1/degradation shows each model's breaker and queue.
      - alertname: SignalboxFallingBack
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 30% of requests are answered by a fallback.}
      - alertname: SignalboxModelFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, provider: gemini, model: flash}
            exp_annotations: {summary: 40% of calls to flash at gemini fail.}
      - alertname: SignalboxBreakerOpen
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, provider: gemini, model: flash}
            exp_annotations: {summary: "flash at gemini keeps failing, and gets no requests."}
      - alertname: SignalboxQueueStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, provider: ollama}
            exp_annotations: {summary: Requests have been waiting for ollama for ten minutes.}

  - name: services and disks fail
    interval: 1m
    input_series:
      - {series: 'up{job="signalbox-tokens", instance="tokens:8476"}', values: 0x15}
      - {series: 'signalbox_spool_failing{instance="router:8470"}', values: 1x15}
      - {series: 'signalbox_spool_pending{instance="router:8470"}', values: 2000+100x15}
      - {series: 'signalbox_peer_failures_total{service="intent"}', values: 0+5x15}
    alert_rule_test:
      - alertname: SignalboxDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: signalbox-tokens, instance: "tokens:8476"}
            exp_annotations: {summary: "tokens:8476 cannot be scraped."}
      - alertname: SignalboxUsageNotRecorded
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "router:8470"}
            exp_annotations: {summary: "router:8470 cannot write usage to its disk, so it makes no paid calls."}
      - alertname: SignalboxUsageBacklog
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "router:8470"}
            exp_annotations: {summary: "router:8470 holds usage that the tokens service has not taken."}
      - alertname: SignalboxServiceUnreachable
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: intent}
            exp_annotations:
              summary: The intent service gives routers no answer.
              description: Without intent every request stays local. Without the scorer every request scores 3.

  - name: people are needed
    interval: 1m
    input_series:
      - {series: 'signalbox_refusals_total{by="input"}', values: 0+10x30}
      - {series: 'signalbox_notices_failed_total{channel="webhook"}', values: 0+1x30}
      - {series: 'signalbox_forced_level{instance="a"}', values: 4x30}
      - {series: 'signalbox_handoffs_waiting{instance="a"}', values: 2x30}
      - {series: 'signalbox_handoffs_waiting{instance="b"}', values: 2x30}
    alert_rule_test:
      - alertname: SignalboxRefusalSpike
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Over 20 requests were refused for safety within five minutes.}
      - alertname: SignalboxLevelForced
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An operator has held every request at level 4 for half an hour.
              description: "Lift it with: signalbox handoffs lift"
      - alertname: SignalboxHandoffsWaiting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Requests that wait for a person: 2."
              description: "List them with: signalbox handoffs"
      - alertname: SignalboxNoticesFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, channel: webhook}
            exp_annotations: {summary: Notices for on-call keep failing on the webhook channel.}
