{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range list "router" "intent" "scorer" "tokens" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "signalbox.metadata" (list $ .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "signalbox.selector" (list $ .) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- if eq . "router" }}
    - ports: [{port: 8470}, {port: 8471}]
      {{- with $policy.callers }}
      from: {{ toJson . }}
      {{- end }}
    {{- else }}
    - ports: [{port: 8471}]
      from:
        - podSelector:
            matchLabels:
              {{- include "signalbox.selector" (list $ "router") | nindent 14 }}
    {{- end }}
    {{- with $policy.scrapers }}
    - ports: [{port: 8470}]
      from: {{ toJson . }}
    {{- end }}
  egress:
    {{- $rules := concat $policy.egress.dns $policy.egress.telemetry }}
    {{- if ne . "intent" }}{{ $rules = concat $rules $policy.egress.database }}{{ end }}
    {{- if ne . "tokens" }}{{ $rules = concat $rules $policy.egress.localModels }}
    - ports: [{port: {{ $.Values.ollama.port }}}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ include "signalbox.ollamaNamespace" $ | quote }}}
    {{- end }}
    {{- if eq . "router" }}{{ $rules = concat $rules $policy.egress.providers }}
    - ports: [{port: 8471}]
      to:
        {{- range list "intent" "scorer" "tokens" }}
        - podSelector:
            matchLabels:
              {{- include "signalbox.selector" (list $ .) | nindent 14 }}
        {{- end }}
    {{- end }}
    {{- range $rules }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
