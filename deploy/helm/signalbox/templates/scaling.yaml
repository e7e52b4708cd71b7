{{- range list "router" "intent" "scorer" "tokens" }}
{{- $own := index $.Values . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "signalbox.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: {{ $own.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "signalbox.selector" (list $ .) | nindent 6 }}
{{- if $own.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "signalbox.metadata" (list $ .) | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: {{ eq . "router" | ternary "StatefulSet" "Deployment" }}
    name: {{ include "signalbox.serviceName" (list $ .) }}
  minReplicas: {{ $own.autoscaling.minReplicas }}
  maxReplicas: {{ $own.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $own.autoscaling.cpuPercent }}}
  behavior:
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 60}]
{{- end }}
{{- end }}
