{{- range list "intent" "scorer" "tokens" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "signalbox.metadata" (list $ .) | nindent 2 }}
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  {{- include "signalbox.workload" (list $ .) | trim | nindent 2 }}
{{- end }}
