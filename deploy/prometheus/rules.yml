# Alert rules for Signalbox. Scrape /metrics of every program in a job whose name
# begins with "signalbox". Test them with: promtool test rules rules_test.yml
# Route these alerts to a receiver other than Signalbox, which may be what is broken.
groups:
  - name: signalbox-budgets
    rules:
      # Every tokens replica reports the same figures. A budget of zero is a ban, and is left out.
      - record: budget:signalbox_budget_spent:ratio
        expr: max by (scope, name, period, unit) (signalbox_budget_spent / (signalbox_budget_limit > 0))

      - alert: SignalboxBudgetHigh
        expr: budget:signalbox_budget_spent:ratio >= 0.7 < 0.85
        labels: {severity: info}
        annotations:
          summary: "The {{ $labels.scope }} {{ $labels.name }} has used {{ $value | humanizePercentage }} of the {{ $labels.period }}'s {{ $labels.unit }}."

      # Requests stop fitting before the last token is spent, so 100% may never come.
      - alert: SignalboxBudgetAlmostSpent
        expr: budget:signalbox_budget_spent:ratio >= 0.85
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.scope }} {{ $labels.name }} has used {{ $value | humanizePercentage }} of the {{ $labels.period }}'s {{ $labels.unit }}."
          description: Requests that do not fit move to their next target. See GET /v1/budgets.

      - alert: SignalboxBudgetBurningFast
        expr: delta(budget:signalbox_budget_spent:ratio{period="month"}[1h]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.scope }} {{ $labels.name }} has used over a tenth of the month's {{ $labels.unit }} within an hour."

      - alert: SignalboxUsageNotRecorded
        expr: signalbox_spool_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write usage to its disk, so it makes no paid calls."

      - alert: SignalboxUsageBacklog
        expr: signalbox_spool_pending > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds usage that the tokens service has not taken."

  - name: signalbox-degradation
    rules:
      - alert: SignalboxDown
        expr: up{job=~"signalbox.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: SignalboxNotAnswering
        expr: sum(rate(signalbox_requests_total{level=~"3|4"}[5m])) / sum(rate(signalbox_requests_total[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get no model's answer."
          description: GET /v1/degradation shows each model's breaker and queue.

      - alert: SignalboxFallingBack
        expr: sum(rate(signalbox_requests_total{level="2"}[5m])) / sum(rate(signalbox_requests_total[5m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests are answered by a fallback."

      # A breaker closes for each trial, so it is judged over a while.
      - alert: SignalboxBreakerOpen
        expr: max by (provider, model) (avg_over_time(signalbox_breaker_open[5m])) > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} at {{ $labels.provider }} keeps failing, and gets no requests."

      - alert: SignalboxModelFailing
        expr: sum by (provider, model) (rate(llm_requests_failed_total[5m])) / sum by (provider, model) (rate(llm_requests_total[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to {{ $labels.model }} at {{ $labels.provider }} fail."

      - alert: SignalboxQueueStuck
        expr: max by (provider) (signalbox_queue_length) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests have been waiting for {{ $labels.provider }} for ten minutes."

      - alert: SignalboxServiceUnreachable
        expr: sum by (service) (rate(signalbox_peer_failures_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.service }} service gives routers no answer."
          description: Without intent every request stays local. Without the scorer every request scores 3.

      - alert: SignalboxRefusalSpike
        expr: sum(increase(signalbox_refusals_total[5m])) > 20
        labels: {severity: warning}
        annotations:
          summary: Over 20 requests were refused for safety within five minutes.

      - alert: SignalboxLevelForced
        expr: max(signalbox_forced_level) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "An operator has held every request at level {{ $value }} for half an hour."
          description: "Lift it with: signalbox handoffs lift"

      - alert: SignalboxHandoffsWaiting
        expr: max(signalbox_handoffs_waiting) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Requests that wait for a person: {{ $value }}."
          description: "List them with: signalbox handoffs"

      - alert: SignalboxNoticesFailing
        expr: sum by (channel) (rate(signalbox_notices_failed_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Notices for on-call keep failing on the {{ $labels.channel }} channel."
